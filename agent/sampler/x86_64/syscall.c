/* registers.h for x86-64. */
#include "agent/sampler/registers.h"

#ifdef __x86_64__

#define SYSCALL_LENGTH 2
#define ERESTARTNOHAND 514 /* the kernel restarts the call, unless a handler runs */

uint64_t tn_registers_pc(const TnRegisters *registers)
{
    return registers->rip;
}

bool tn_registers_in_syscall(pid_t tid, const TnRegisters *registers)
{
    (void)tid;
    return (int64_t)registers->orig_rax >= 0;
}

bool tn_registers_syscall(pid_t tid, const TnRegisters *registers, TnSyscall *call)
{
    *call = (TnSyscall){
        (long)registers->orig_rax,
        {registers->rdi, registers->rsi, registers->rdx, registers->r10, registers->r8,
         registers->r9},
        (int64_t)registers->rax,
    };
    return tn_registers_in_syscall(tid, registers);
}

bool tn_registers_recover_call(pid_t tid, const TnRegisters *registers, TnSyscall *call)
{
    return tn_registers_syscall(tid, registers, call);
}

void tn_registers_set_result(TnRegisters *registers, int64_t result)
{
    registers->rax = (uint64_t)result;
}

void tn_registers_call_again(TnRegisters *registers, const TnSyscall *call)
{
    registers->rip -= SYSCALL_LENGTH;
    registers->rax = (uint64_t)call->number;
    registers->rdi = call->arguments[0];
    registers->rsi = call->arguments[1];
    registers->rdx = call->arguments[2];
    registers->r10 = call->arguments[3];
    registers->r8 = call->arguments[4];
    registers->r9 = call->arguments[5];
}

void tn_registers_restart(pid_t tid, TnRegisters *registers, const TnSyscall *call)
{
    (void)tid;
    (void)call;
    tn_registers_set_result(registers, -ERESTARTNOHAND);
}

#endif
