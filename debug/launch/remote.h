/* A program on another host, which needs only sh and gdbserver there.
 *
 * One ssh carries gdbserver's protocol on its standard streams. Those can't also be the
 * program's, so a second ssh holds a shell that does nothing, and the program is started with
 * that shell's streams. All of it ends when the first one does, however that comes about.
 *
 * cuda-gdb has to match the GPU's driver, so it runs on the host itself, through a third ssh, and
 * the first one then only waits. */
#pragma once

#include "debug/launch/target.h"

/* Finds the program or process on the host, and brings a copy of its file here for the symbols.
 * A program that only this machine has is sent there instead. */
bool tn_remote_locate(TnTarget *target, GError **error);

/* Copies a file of tunan's own to the host, and returns its path there; NULL if that fails. */
char *tn_remote_send(const TnTarget *target, const char *path);

typedef void (*TnProgramOutputFunc)(int stream, const char *bytes, size_t length, void *data);

/* Starts the stub. With no ON_OUTPUT, the program shares our streams with the debugger. */
bool tn_remote_start(TnTarget *target, TnProgramOutputFunc on_output, void *data, GError **error);
