/* Has each JVM's own recorder, JDK Flight Recorder, sample its Java stacks. It is started from
 * outside, by that JDK's jcmd, so the program's options and output stay as they are.
 *
 * The folder holds the recorder's settings. For each JVM it gets PID.jfr, and a link PID.java to
 * the JDK's launcher. */
#pragma once

#include "agent/sampler/tracer.h"

#define TN_JAVA_SETTINGS "stacks.jfc"

typedef struct {
    const char *folder; /* NULL to leave JVMs alone */
    struct TnSampledJvm *jvms;
    size_t count;
} TnJava;

/* Takes note of a thread that has just been looked at. Returns whether it is the recorder's work,
 * and so no part of the program. */
bool tn_java_meet(TnJava *java, const TnWatchedThread *thread);

/* What to call the generated code of a JVM, whose recorder takes a while to begin; NULL for any
 * other process. */
const char *tn_java_label(TnJava *java, pid_t pid);

/* Stops the recorders of those that still run. */
void tn_java_finish(TnJava *java, TnTracer *tracer);
