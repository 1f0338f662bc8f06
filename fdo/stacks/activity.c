#include "fdo/stacks/activity.h"

#include <glib.h>
#include <string.h>

/* Files and sockets, by the names of the C library and of the kernel. */
#define IO_CALLS                                                                                   \
    "p?(read|write)v?|open(at)?|close|lseek|f?(data)?sync|sync_file_range|(new)?[fl]?stat(at|x)?|" \
    "getdents|ftruncate|fallocate|unlink(at)?|mkdir(at)?|rename(at)?|sendfile|splice|"             \
    "copy_file_range|io_(submit|getevents|uring_enter)|connect|accept4?|"                          \
    "(send|recv)(to|from|m?msg)?|f(open|close|read|write|flush|gets|puts|getc|putc|seek)|puts|"    \
    "v?f?(print|scan)f|get(line|delim)"

/* The first rule that matches "LIBRARY NAME" holds. */
static struct {
    TnActivity activity;
    const char *pattern;
    GRegex *regex;
} rules[] = {
    {TN_ACTIVITY_IO, " MPI_File_"},
    {TN_ACTIVITY_MPI, " MPI_|^(lib(mpi|open-(pal|rte)|uc[pst]\\b|fabric|pmix|psm2)|mca_)"},
    {TN_ACTIVITY_OPENMP, "^lib(g|i)?omp5?\\b| (GOMP|gomp|__kmpc?)_"},
    {TN_ACTIVITY_IO, "^lib(hdf5|p?netcdf)| _(gfortran_(st|transfer)_|FortranAio)"},
    {TN_ACTIVITY_IO,
     "^(lib(c|pthread)[.-]\\S*|\\[\\w+\\] \\[\\w+\\]) "
     "(__)?(GI_)?(_IO_|isoc\\d+_|_*libc_)?(" IO_CALLS ")(64)?(_chk|_nocancel|_unlocked)?$"},
    {TN_ACTIVITY_CALLERS,
     "^(lib(c|m|mvec|pthread|rt|dl|gfortran|stdc\\+\\+|c\\+\\+|gcc_s)[.-]|ld-|"
     "\\[(kernel|waiting|vdso|unknown)\\])"},
};

static char *subject_of(const char *library, const char *name)
{
    const char *slash = strrchr(library, '/');

    return g_strconcat(slash != NULL ? slash + 1 : library, " ", name, NULL);
}

TnActivity tn_activity_of(const char *library, const char *name)
{
    g_autofree char *subject = subject_of(library, name);

    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        rules[i].regex = rules[i].regex ?: g_regex_new(rules[i].pattern, G_REGEX_RAW, 0, NULL);
        if (g_regex_match(rules[i].regex, subject, 0, NULL))
            return rules[i].activity;
    }
    return TN_ACTIVITY_COMPUTE;
}

const char *tn_activity_name(TnActivity activity)
{
    static const char *const names[] = {"compute", "mpi", "openmp", "io"};

    return names[activity];
}

const char *tn_mpi_call(const char *library, const char *name)
{
    static GRegex *regex;
    g_autofree char *subject = subject_of(library, name);
    g_autoptr(GMatchInfo) match = NULL;

    /* Open MPI's Fortran bindings are ompi_NAME_f, and its other ompi_ names are no calls. */
    regex = regex
        ?: g_regex_new("(?|^libmpi\\S* (?i:p?mpir?)_(?=\\w+_$|\\w+_f08)(\\w+?)(?:_f08\\w*|_+)"
                       "|^libmpi\\S* ompi_(\\w+)_f| P?MPI_(\\w+))$",
                       G_REGEX_RAW, 0, NULL);
    if (!g_regex_match(regex, subject, 0, &match))
        return NULL;

    g_autofree char *found = g_match_info_fetch(match, 1);
    g_autofree char *lower = g_ascii_strdown(found, -1);
    g_autofree char *call = g_strdup_printf("MPI_%c%s", g_ascii_toupper(lower[0]), lower + 1);
    return g_intern_string(call);
}
