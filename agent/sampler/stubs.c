#include "agent/sampler/stubs.h"

#include "agent/sampler/failure.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

/* A whole page of any size, since a store near code makes the CPU throw away its pipeline. */
#define DATA_SIZE ((size_t)64 * 1024)
#define CODE_SIZE ((size_t)32 * 1024 * 1024)

static sigjmp_buf escape;
static volatile sig_atomic_t guarding;

static void on_fault(int number)
{
    if (guarding)
        siglongjmp(escape, 1);
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_faults(void)
{
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    /* A stub may be holding the program's stack pointer. */
    static char stack[128 * 1024];
    stack_t alternate = {.ss_sp = stack, .ss_size = sizeof stack};
    struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_NODEFER};
    sigset_t unblocked;

    sigaltstack(&alternate, NULL);
    sigemptyset(&unblocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sigaction(faults[i], &action, NULL);
        sigaddset(&unblocked, faults[i]);
    }
    sigprocmask(SIG_UNBLOCK, &unblocked, NULL);
}

bool tn_stubs_open(TnStubs *stubs)
{
    uint8_t *memory = mmap(NULL, DATA_SIZE + CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory == MAP_FAILED)
        return tn_fail("the system refuses executable memory (%s)", strerror(errno));
    stubs->data = memory;
    stubs->code = memory + DATA_SIZE;
    tn_stubs_discard(stubs);
    catch_faults();
    return true;
}

void tn_stubs_close(TnStubs *stubs)
{
    munmap(stubs->data, DATA_SIZE + CODE_SIZE);
}

bool tn_stubs_full(const TnStubs *stubs)
{
    return stubs->at + TN_LONGEST_STUB > stubs->code + CODE_SIZE;
}

void tn_stubs_discard(TnStubs *stubs)
{
    stubs->begun = stubs->at = stubs->code;
}

void tn_stubs_put(TnStubs *stubs, const void *bytes, size_t size)
{
    memcpy(stubs->at, bytes, size);
    stubs->at += size;
}

TnInstructionStub tn_stubs_finish(TnStubs *stubs)
{
    TnInstructionStub stub = (TnInstructionStub)(void *)stubs->begun;

    __builtin___clear_cache((char *)stubs->begun, (char *)stubs->at);
    stubs->at += -(uintptr_t)stubs->at % 16;
    stubs->begun = stubs->at;
    return stub;
}

bool tn_stubs_guard(void (*work)(void *), void *data)
{
    if (sigsetjmp(escape, 0) != 0) {
        guarding = false;
        return false;
    }
    guarding = true;
    work(data);
    guarding = false;
    return true;
}
