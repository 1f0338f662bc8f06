#include "agent/sampler/syscalls.h"

#include "agent/sampler/memory.h"
#include "agent/sampler/threads.h"

#include <errno.h>
#include <sys/syscall.h>

/* ERESTARTSYS to ERESTART_RESTARTBLOCK, which only a tracer ever sees. */
#define FIRST_RESTART_CODE 512
#define LAST_RESTART_CODE 516

/* A driver may fail with EINTR for reasons of its own. */
#define MOST_VAIN_PIECES 4

bool tn_handler_is_due(pid_t tid, int signal)
{
    uint64_t pending = tn_thread_status(tid, "SigPnd", 16) | tn_thread_status(tid, "ShdPnd", 16);

    pending &= ~tn_thread_status(tid, "SigBlk", 16);
    if (signal > 0)
        pending |= UINT64_C(1) << (signal - 1);
    return (pending & tn_thread_status(tid, "SigCgt", 16)) != 0;
}

bool tn_syscall_was_interrupted(const TnSyscall *call)
{
    return call->result == -EINTR
        || (call->result <= -FIRST_RESTART_CODE && call->result >= -LAST_RESTART_CODE);
}

void tn_syscall_restart(pid_t tid, const TnRegisters *registers, int signal)
{
    TnRegisters changed = *registers;
    TnSyscall call;

    /* close() has let go of its descriptor all the same. */
    if (!tn_registers_syscall(tid, registers, &call) || call.result != -EINTR
        || call.number == SYS_close || !tn_registers_recover_call(tid, registers, &call)
        || tn_handler_is_due(tid, signal))
        return;
    tn_registers_restart(tid, &changed, &call);
    tn_registers_write(tid, &changed);
}

bool tn_transfer_begin(TnTransfer *transfer, pid_t tid, const TnRegisters *registers)
{
    TnSyscall *call = &transfer->call;

    transfer->returning = *registers;
    transfer->vain = 0;
    return tn_registers_syscall(tid, registers, call) && tn_remainder_is_possible(call)
        && tn_registers_recover_call(tid, registers, call)
        && tn_remainder_next(tid, call, &transfer->piece) && !tn_handler_is_due(tid, 0);
}

bool tn_transfer_send_back(const TnTransfer *transfer, pid_t tid)
{
    TnRegisters changed = transfer->returning;

    tn_registers_call_again(&changed, &transfer->piece.call);
    return tn_registers_write(tid, &changed);
}

static bool add_to_field(pid_t tid, uint64_t address, int64_t more)
{
    unsigned field;

    if (!tn_memory_fetch(tid, address, &field, sizeof field))
        return false;
    field += (unsigned)more;
    return tn_memory_store(tid, address, &field, sizeof field);
}

bool tn_transfer_advance(TnTransfer *transfer, pid_t tid, const TnSyscall *made)
{
    const TnPiece *piece = &transfer->piece;

    if (tn_syscall_was_interrupted(made))
        return ++transfer->vain < MOST_VAIN_PIECES && !tn_handler_is_due(tid, 0);
    if (made->result <= 0 || piece->adds == TN_ADDS_NOTHING
        || (piece->adds == TN_ADDS_TO_FIELD && !add_to_field(tid, piece->field, made->result)))
        return false;
    if (piece->adds == TN_ADDS_TO_RESULT)
        transfer->call.result += made->result;
    return tn_remainder_next(tid, &transfer->call, &transfer->piece) && !tn_handler_is_due(tid, 0);
}

void tn_transfer_finish(TnTransfer *transfer, pid_t tid)
{
    tn_registers_set_result(&transfer->returning, transfer->call.result);
    tn_registers_write(tid, &transfer->returning);
}
