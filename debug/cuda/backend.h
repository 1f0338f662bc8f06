/* The backend for cuda-gdb: gdb's, with the device in the same view as the host.
 *
 * The device shows as one more thread, which is the block and thread in focus. Device memory reads
 * rightly from any frame. One cuda-gdb holds one process. */
#pragma once

#include "debug/gdb/backend.h"

#include "base/words.h"

typedef struct {
    const int *array_length;    /* how many elements of a device array are shown; it may change */
    const char *toolchain_root; /* where to look for libstdc++'s printers first; may be NULL */
} TnCudaOptions;

TnBackend *tn_cuda_backend_new(const TnGdbOptions *options, const TnGdbTarget *target,
                               const TnCudaOptions *cuda_options, const TnBackendListener *listener,
                               GError **error);

/* The command that has cuda-gdb preload TN_CUDA_LIBRARY, which is LIBRARY on its machine, into the
 * program that it starts. One that cannot be loaded there is left out. */
char *tn_cuda_preload_command(const char *library);

/* Turns ARGV, a cuda-gdb's command line in an array that owns its strings, into one that attaches.
 * cuda-gdb 13.0 crashes, and takes the process with it, if the machine interface tells it to. */
void tn_cuda_argv_attach(TnWords *argv, int pid);
