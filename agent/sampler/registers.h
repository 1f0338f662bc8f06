/* A stopped thread's general registers. Each architecture's folder implements this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

typedef struct user_regs_struct TnRegisters;

typedef struct {
    long number;
    uint64_t arguments[6];
    int64_t result;
} TnSyscall;

uint64_t tn_registers_pc(const TnRegisters *registers);

/* Whether the thread was stopped in a system call, and not in its own code. */
bool tn_registers_in_syscall(pid_t tid, const TnRegisters *registers);

/* The call that the thread is about to return from; false if there is none. Its first argument is
 * valid only after tn_registers_recover_call(). */
bool tn_registers_syscall(pid_t tid, const TnRegisters *registers, TnSyscall *call);

/* Makes sure that `call` is what the thread just did, and completes it. This may be slow. */
bool tn_registers_recover_call(pid_t tid, const TnRegisters *registers, TnSyscall *call);

void tn_registers_set_result(TnRegisters *registers, int64_t result);

/* Sends a thread that is returning from a call back, to make `call`. */
void tn_registers_call_again(TnRegisters *registers, const TnSyscall *call);

/* Has a call that failed with EINTR go on as if nothing had happened. */
void tn_registers_restart(pid_t tid, TnRegisters *registers, const TnSyscall *call);

/* ptrace's register sets; `*size` becomes the size that the kernel filled. */
bool tn_register_set_read(pid_t tid, int set, void *buffer, size_t *size);
bool tn_register_set_write(pid_t tid, int set, const void *buffer, size_t size);

/* False for a thread that is gone, and for a 32-bit one. */
bool tn_registers_read(pid_t tid, TnRegisters *registers);
bool tn_registers_write(pid_t tid, const TnRegisters *registers);

/* ptrace(2), whose last two arguments are as often numbers as pointers. */
bool tn_ptrace(int request, pid_t tid, uintptr_t address, uintptr_t data);
