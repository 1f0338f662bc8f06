#pragma once

/* Looking through a tree for compiled files, whoever made them. */

#include "build/result.h"

/* Return false for a folder to skip what is in it. */
typedef bool (*TnWalkFunc)(const char *path, const char *name, bool is_folder, void *data);

/* Visits the files and folders below `folder`. A link is visited as a file, and never followed.
 * Leaves out version control's folders. */
void tn_walk(const char *folder, TnWalkFunc visit, void *data);

/* The paths of the files below `folder` whose names and modes allow that they are compiled. Leaves
 * out what belongs to package managers and to configure steps. */
GPtrArray *tn_scan_for_products(const char *folder);

/* Whether the file's content is an object, a program or a library, and which. */
bool tn_sniff_product(const char *path, TnOutputKind *kind);

/* What compilers leave in an ELF file, or in the members of an archive. */
typedef struct {
    bool is_elf;
    GPtrArray *sources; /* base names of those in C, C++, Fortran and CUDA */
    char *compilers;    /* their names and versions, as text */
    bool names_units;   /* any but start-up code's; a stripped or LTO program does not */
} TnMarks;

TnMarks tn_read_marks(const char *path);
void tn_marks_clear(TnMarks *marks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnMarks, tn_marks_clear)

/* "c", "c++", "fortran", "cuda", "assembler" or "java" by the suffix; else NULL. */
const char *tn_source_language(const char *path);

bool tn_is_header(const char *path);

/* The full name of the class that a .java file is named after. */
char *tn_java_class_of(const char *path);
