/* The Java virtual machine (JVM) that the user's commands run. */
#pragma once

#include "fdo/subject/workload.h"

/* The variable through which every JVM takes further options, and what it prints when it does. */
#define TN_JVM_VARIABLE "JAVA_TOOL_OPTIONS"
#define TN_JVM_NOTICE "Picked up " TN_JVM_VARIABLE ": "

typedef struct {
    char *java; /* the launcher's path */
    char *version, *class_path;
    char *arguments;   /* the user's own for the JVM, with spaces between */
    GHashTable *flags; /* the value of each -XX flag that it has */
} TnJvm;

/* Runs the first command on BUILD, and has each JVM describe itself. Sets *JVM to the one that runs
 * longest, or to NULL if there is none. A command that fails is an error only if it names `java`
 * and got no JVM started. */
bool tn_jvm_find(const TnWorkload *workload, const TnBuild *build, TnJvm **jvm, GError **error);
void tn_jvm_free(TnJvm *jvm);

/* Whether it has the flag that OPTION sets. It is taken to have any that is not -XX. */
bool tn_jvm_knows(const TnJvm *jvm, const char *option);

/* Runs the launcher in the lab with ARGUMENTS. Returns what it printed, or fails with that. */
char *tn_jvm_run(const TnJvm *jvm, TnLab *lab, const TnWords *arguments, GError **error);

/* Fails if with OPTIONS it would not start, or would have a lower limit on any kind of memory. */
bool tn_jvm_check_limits(const TnJvm *jvm, TnLab *lab, const char *const *options, GError **error);

/* The settings that give every JVM of a command those OPTIONS. */
TnWords *tn_jvm_settings(const char *const *options);
