/* registers.h for aarch64.
 *
 * By the time a thread stops for an interrupt, the kernel has forgotten that it was in a call, and
 * the result has replaced the first argument. So both must be worked out. */
#include "agent/sampler/registers.h"

#ifdef __aarch64__

#include "agent/sampler/memory.h"
#include "agent/sampler/threads.h"

#include <elf.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>

#define SVC 0xd4000001
#define NUMBER_REGISTER 8
#define NO_SYSCALL (-1)

/* How far below the stack pointer a signal frame starts: some 4.7 KiB, and more with SVE. */
#define SIGNAL_FRAME_REACH 16384

/* PTRACE_GET_SYSCALL_INFO, which is newer than the oldest headers that we build with. */
#define GET_SYSCALL_INFO 0x420e
#define SECCOMP_STOP 3

typedef struct {
    uint8_t stop;
    uint32_t architecture;
    uint64_t pc, sp, number;
    uint64_t arguments[6];
} SyscallInfo;

uint64_t tn_registers_pc(const TnRegisters *registers)
{
    return registers->pc;
}

static bool is_svc(pid_t tid, uint64_t address)
{
    uint32_t instruction;

    return tn_memory_fetch(tid, address, &instruction, sizeof instruction) && instruction == SVC;
}

bool tn_registers_in_syscall(pid_t tid, const TnRegisters *registers)
{
    /* A call that will be restarted has already been wound back. */
    return is_svc(tid, registers->pc - 4) || is_svc(tid, registers->pc);
}

bool tn_registers_syscall(pid_t tid, const TnRegisters *registers, TnSyscall *call)
{
    const unsigned long long *x = registers->regs;

    *call = (TnSyscall){(long)x[NUMBER_REGISTER], {0, x[1], x[2], x[3], x[4], x[5]}, (int64_t)x[0]};
    return is_svc(tid, registers->pc - 4);
}

/* A handler's return brings back the registers of the call that it interrupted, and they look as if
 * that call had only just returned. What gives it away is the frame that it leaves on the stack. */
static bool follows_a_handler(pid_t tid, const TnRegisters *registers)
{
    uint64_t words[TN_PAGE_SIZE / sizeof(uint64_t)];
    uint64_t above = 0;

    for (uint64_t page = registers->sp / TN_PAGE_SIZE * TN_PAGE_SIZE;
         page + SIGNAL_FRAME_REACH > registers->sp
         && tn_memory_fetch(tid, page, words, sizeof words);
         page -= TN_PAGE_SIZE) {
        for (size_t i = sizeof words / sizeof *words; i-- > 0; above = words[i])
            if (words[i] == registers->sp && above == registers->pc)
                return true;
    }
    return false;
}

/* The kernel keeps the first argument, but shows it only at certain stops. A tracer may relabel a
 * stop, and that of a seccomp filter is the one that needs nothing else to be true. */
static bool read_first_argument(pid_t tid, TnSyscall *call)
{
    siginfo_t real;
    siginfo_t relabelled = {.si_signo = SIGTRAP, .si_code = SIGTRAP | PTRACE_EVENT_SECCOMP << 8};
    SyscallInfo info = {0};

    if (!tn_ptrace(PTRACE_GETSIGINFO, tid, 0, (uintptr_t)&real)
        || !tn_ptrace(PTRACE_SETSIGINFO, tid, 0, (uintptr_t)&relabelled))
        return false;
    tn_ptrace(GET_SYSCALL_INFO, tid, sizeof info, (uintptr_t)&info);
    tn_ptrace(PTRACE_SETSIGINFO, tid, 0, (uintptr_t)&real);
    call->arguments[0] = info.arguments[0];
    return info.stop == SECCOMP_STOP;
}

/* Before Linux 5.3, /proc shows it while the kernel believes that a call is under way. Later
 * kernels overwrite it with the result when they are told so. */
static bool read_first_argument_from_proc(pid_t tid, TnSyscall *call)
{
    int number = (int)call->number;
    int before = NO_SYSCALL;
    size_t size = sizeof before;
    char text[256];
    char *rest;

    if (!tn_register_set_read(tid, NT_ARM_SYSTEM_CALL, &before, &size)
        || !tn_register_set_write(tid, NT_ARM_SYSTEM_CALL, &number, sizeof number))
        return false;

    bool shown = tn_thread_read(tid, "syscall", text, sizeof text);
    tn_register_set_write(tid, NT_ARM_SYSTEM_CALL, &before, sizeof before);
    if (!shown || strtol(text, &rest, 10) != number || rest == text)
        return false;
    call->arguments[0] = strtoull(rest, NULL, 16);
    return call->arguments[0] != (uint64_t)call->result;
}

bool tn_registers_recover_call(pid_t tid, const TnRegisters *registers, TnSyscall *call)
{
    return !follows_a_handler(tid, registers)
        && (read_first_argument(tid, call) || read_first_argument_from_proc(tid, call));
}

void tn_registers_set_result(TnRegisters *registers, int64_t result)
{
    registers->regs[0] = (uint64_t)result;
}

void tn_registers_call_again(TnRegisters *registers, const TnSyscall *call)
{
    registers->pc -= 4;
    registers->regs[NUMBER_REGISTER] = (uint64_t)call->number;
    for (int i = 0; i < 6; i++)
        registers->regs[i] = call->arguments[i];
}

void tn_registers_restart(pid_t tid, TnRegisters *registers, const TnSyscall *call)
{
    uint64_t mask;

    /* epoll_pwait's own mask is still in force, and a signal let in by it now would be missed.
     * This reads the mask from before the call, and puts it back. */
    if (tn_ptrace(PTRACE_GETSIGMASK, tid, sizeof mask, (uintptr_t)&mask))
        tn_ptrace(PTRACE_SETSIGMASK, tid, sizeof mask, (uintptr_t)&mask);
    tn_registers_call_again(registers, call);
}

#endif
