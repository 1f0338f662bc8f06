/* Checks the software sampler's copy of a CPU against the real one.
 *
 *     foresee         A child does each exercise and then makes a system call. We run it ahead to
 *                     that call on the copy, let it really run, and compare what both computed.
 *     foresee noise   Runs seeded random bytes as code, which must not hurt the process that does.
 *
 * It needs libc alone, so that it also runs in a bare virtual machine. */
#include "agent/sampler/cpu.h"
#include "agent/sampler/stubs.h"
#include "tests/sampler/exercises.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_STEPS 50000000
#define NOISE_RUNS 30000

typedef struct {
    TnTraceeMemory *memory;
    TnCpuEmulator *cpu;
    pid_t child;
    TnCpuStep step;
    uint64_t steps;
    uint64_t limit;
} Follower;

/* A forked child has these at the same addresses. */
static volatile uint64_t result;
static uint8_t noise[1 << 17];
static uint8_t *scratch[1 << 12];

static void do_exercises(void)
{
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    raise(SIGSTOP);
    for (const Exercise *exercise = exercises; exercise->name != NULL; exercise++) {
        /* The first time binds symbols and grows the heap. */
        result = exercise->run(1);
        syscall(SYS_getuid);
        result = exercise->run(2);
        syscall(SYS_getppid, scratch + 1024, scratch + 1536, scratch + 2048, scratch + 2560);
    }
    _exit(0);
}

static void run_to_return_from(pid_t child, long number)
{
    TnRegisters registers;
    TnSyscall call = {.number = -1};
    int status;

    while (call.number != number) {
        for (int end = 0; end < 2; end++)
            if (!tn_ptrace(PTRACE_SYSCALL, child, 0, 0) || waitpid(child, &status, 0) != child
                || !WIFSTOPPED(status))
                exit(2);
        if (!tn_registers_read(child, &registers)
            || !tn_registers_syscall(child, &registers, &call))
            exit(2);
    }
}

static void run_ahead(void *data)
{
    Follower *follower = data;

    do
        tn_cpu_step(follower->cpu, &follower->step);
    while (follower->step.kind != TN_STEP_SYSCALL && follower->step.kind != TN_STEP_STUCK
           && ++follower->steps < follower->limit);
}

static bool follow(Follower *follower, const void *start, uint64_t limit)
{
    TnRegisters registers;

    tn_memory_reset(follower->memory, follower->child, getauxval(AT_SYSINFO_EHDR));
    if (!tn_registers_read(follower->child, &registers)
        || !tn_cpu_load(follower->cpu, follower->child, &registers, false))
        exit(2);
    follower->step.pc = start != NULL ? (uintptr_t)start : tn_registers_pc(&registers);
    follower->limit = follower->steps + limit;

    bool whole = tn_stubs_guard(run_ahead, follower);
    tn_cpu_unload(follower->cpu);
    return whole && follower->step.kind == TN_STEP_SYSCALL;
}

static bool check_exercise(Follower *follower, const char *name)
{
    uint64_t foreseen = 0;
    uint64_t real = 1;
    uint8_t code[8] = {0};

    run_to_return_from(follower->child, SYS_getuid);
    follower->steps = 0;
    /* The first 512-bit or SVE instruction ever seen costs one burst. */
    bool arrived = follow(follower, NULL, MOST_STEPS);
    if (!arrived)
        arrived = follow(follower, NULL, MOST_STEPS);
    tn_memory_read(follower->memory, (uintptr_t)&result, &foreseen, sizeof foreseen);
    tn_memory_read(follower->memory, follower->step.pc, code, sizeof code);
    run_to_return_from(follower->child, SYS_getppid);
    tn_memory_fetch(follower->child, (uintptr_t)&result, &real, sizeof real);

    printf("%s: %s after %" PRIu64 " instructions", name,
           !arrived               ? "STUCK"
               : foreseen != real ? "WRONG"
                                  : "right",
           follower->steps);
    for (size_t i = 0; !arrived && i < sizeof code; i++)
        printf(" %02x", code[i]);
    putchar('\n');
    return arrived && foreseen == real;
}

static bool check_exercises(Follower *follower)
{
    bool all_right = true;

    for (const Exercise *exercise = exercises; exercise->name != NULL; exercise++)
        all_right &= check_exercise(follower, exercise->name);
    return all_right;
}

static void make_noise(void)
{
    srandom(1);
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)random();
    /* Escapes and vector prefixes, which are where x86-64 keeps most of its instructions. */
    for (size_t i = 0; i < sizeof noise / 2; i += 8)
        noise[i] = (const uint8_t[]){0x0f, 0x0f, 0x62, 0xc4, 0xc5, 0x66, 0xf3, 0x48}[random() % 8];
    for (size_t i = 0; i < sizeof scratch / sizeof *scratch; i++)
        scratch[i] = (uint8_t *)(scratch + 2048);
}

/* Registers point at `scratch`, which we have too: a store that escaped the copy would land there.
 */
static bool check_noise(Follower *follower)
{
    run_to_return_from(follower->child, SYS_getppid);
    for (size_t run = 0; run < NOISE_RUNS; run++)
        follow(follower, noise + 4 * run, 32);
    printf("noise: %" PRIu64 " instructions\n", follower->steps);
    for (size_t i = 0; i < sizeof scratch / sizeof *scratch; i++)
        if (scratch[i] != (uint8_t *)(scratch + 2048))
            return false;
    return follower->steps > NOISE_RUNS / 10 && check_exercise(follower, "afterwards");
}

int main(int argc, char **argv)
{
    static Follower follower; /* it lasts as long as the process */

    make_noise();
    follower.memory = tn_memory_new();
    follower.child = fork();
    if (follower.child == 0)
        do_exercises();
    follower.cpu = tn_cpu_new(follower.memory);
    if (follower.cpu == NULL || waitpid(follower.child, NULL, 0) != follower.child
        || !tn_ptrace(PTRACE_SETOPTIONS, follower.child, 0, PTRACE_O_EXITKILL))
        return 2;

    bool right = argc > 1 ? check_noise(&follower) : check_exercises(&follower);
    kill(follower.child, SIGKILL);
    waitpid(follower.child, NULL, 0);
    return right ? 0 : 1;
}
