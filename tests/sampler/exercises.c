#include "tests/sampler/exercises.h"

#include <math.h>
#include <regex.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef SANITIZED
#include <dlfcn.h>
/* ASan's own makes a system call, which would end an exercise early. */
#define longjmp ((void (*)(jmp_buf, int))dlsym(RTLD_NEXT, "longjmp"))
#endif

#define LENGTH 1000

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return (hash << 23 | hash >> 41) + 1;
}

static uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = mix(hash, ((const uint8_t *)bytes)[i]);
    return hash;
}

static uint64_t integers(uint64_t hash)
{
    for (int i = 0; i < LENGTH; i++) {
        uint64_t a = hash = mix(hash, (uint64_t)i);
        uint64_t b = mix(a, 7) | 1;
        __int128 wide = (__int128)(int64_t)a * (int64_t)b;
        int32_t sum;

        hash = mix(hash, a / (b >> (a & 31)) + (uint64_t)((int64_t)a % (int32_t)b));
        hash = mix(hash, (uint64_t)(wide >> 64) ^ (uint64_t)(wide / ((int64_t)b >> 7 | 1)));
        hash = mix(hash, (uint32_t)((int8_t)a * (int16_t)b + (uint8_t)(a >> 8) / (uint8_t)b));
        hash = mix(
            hash, (uint64_t)__builtin_popcountll(a) + __builtin_clzll(b) + __builtin_ctzll(b << 5));
        hash = mix(hash, __builtin_bswap64(a) + __builtin_parity((unsigned)b) + (a & ~b));
        hash = mix(hash, __builtin_add_overflow((int32_t)a, (int32_t)b, &sum) ? a : (uint64_t)sum);
        hash = mix(hash, (int64_t)a <= (int64_t)b ? a << (b & 63) : (uint64_t)((int64_t)a >> 9));
    }
    return hash;
}

static uint64_t floats(uint64_t hash)
{
    for (int i = 1; i < LENGTH / 4; i++) {
        double x = (double)(int32_t)(hash = mix(hash, (uint64_t)i)) / 1e7;
        long double precise = sqrtl(fabsl((long double)x * 3.3L)) + 1 / (long double)i;
        double results[] = {sin(x),       exp(x / 50),     log(fabs(x) + 1),  pow(1.01, x),
                            floor(x),     fma(x, x, 0.25), cosf((float)x),    fmod(x, 3.7),
                            fmax(x, 1.0), (double)precise, (double)lround(x), x < i ? x : -x};
        uint64_t bits[sizeof results / sizeof *results];

        memcpy(bits, results, sizeof bits);
        hash = mix_bytes(hash, bits, sizeof bits);
    }
    return hash;
}

/* Loops that a compiler vectorises. The arrays are out of line, and cross pages. */
static uint64_t vectors(uint64_t hash)
{
    static struct {
        uint8_t bytes[3 * LENGTH + 1];
        int16_t shorts[LENGTH + 1];
        int32_t ints[LENGTH + 1];
        float singles[LENGTH + 1];
        double doubles[LENGTH + 1];
    } v;
    int64_t sum = 0;

    for (size_t i = 0; i < sizeof v.bytes; i++)
        v.bytes[i] = (uint8_t)(hash = mix(hash, i));
    for (int i = 0; i < LENGTH; i++)
        v.shorts[i] =
            (int16_t)(v.bytes[3 * i] * 77 - v.bytes[3 * i + 1] * 150 + v.bytes[3 * i + 2]);
    for (int i = 0; i < LENGTH; i++)
        v.ints[i] = v.shorts[i] > 0 ? v.shorts[i + 1] * v.bytes[i] : v.ints[i + 1] >> 3;
    for (int i = 0; i < LENGTH; i++)
        v.singles[i] = (float)v.ints[i] * 0.37F + (float)v.bytes[LENGTH - i];
    for (int i = 0; i < LENGTH; i++)
        v.doubles[i] = v.singles[i + 1] / (v.singles[i] * v.singles[i] + 1.5) + v.ints[i];
    for (int i = 0; i < LENGTH; i++) {
        sum += (int32_t)v.doubles[i] + abs(v.shorts[i]);
        v.bytes[i] = (uint8_t)(v.ints[i] ^ i);
    }
#ifndef WITHOUT_GATHERS
    for (int i = 0; i < LENGTH; i++)
        v.doubles[i] += v.singles[v.ints[i] & 511];
    for (int i = 0; i < LENGTH; i++)
        v.ints[v.shorts[i] & 511] = (int32_t)v.singles[v.bytes[i]];
#endif
    return mix_bytes(mix(hash, (uint64_t)sum), &v, sizeof v);
}

/* libc's hand-written routines, at every small size and some large ones, across pages. */
static uint64_t strings(uint64_t hash)
{
    static char from[40000], to[40000];

    for (size_t i = 0; i < sizeof from - 1; i++)
        from[i] = (char)('A' + (hash = mix(hash, i)) % 50);
    for (size_t size = 1; size < 30000; size += size < 140 ? 1 : size) {
        char *source = from + (hash = mix(hash, size)) % 8192;
        char *target = to + (hash >> 20) % 8192;

        memset(target, size % 2 ? 0 : 'x', size + 1);
        memcpy(target, source, size);
        target[size] = '\0';
        hash =
            mix(hash, strlen(target) + strspn(target, "ABCDEFGHIJKLMNOP") + strcspn(target, "qZ"));
        hash = mix(hash, (uintptr_t)strchr(target, 'Q') + (uintptr_t)strrchr(target, 'b'));
        hash = mix(hash, (uintptr_t)memchr(source, 'c', size) + (uintptr_t)strstr(target, "AB"));
        memmove(target + size / 2 + 1, target + size / 2, size / 3);
        hash = mix(hash, (uint64_t)memcmp(target, source, size) + (uint64_t)strcmp(target, source));
        hash = mix(hash, (uint64_t)strncasecmp(target, source, size));
    }
    return mix_bytes(hash, to, sizeof to);
}

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

static uint64_t library(uint64_t hash)
{
    static char words[30][32];
    regex_t pattern;

    regcomp(&pattern, "^[0-9]+\\.[1-5].* (a|[b-f]+)[0-9]", REG_EXTENDED);
    for (int i = 0; i < 30; i++) {
        hash = mix(hash, (uint64_t)i);
        snprintf(words[i], sizeof *words, "%.6g %x", (double)(hash >> 40) / 777, (unsigned)hash);
        hash = mix(hash, (uint64_t)(strtod(words[i], NULL) * 1000));
        hash = mix(hash, (uint64_t)regexec(&pattern, words[i], 0, NULL, 0));
    }
    regfree(&pattern);
    qsort(words, 30, sizeof *words, compare);
    return mix_bytes(hash, words, sizeof words);
}

static uint64_t atomics(uint64_t hash)
{
    static __thread uint64_t own;
    static uint64_t large;
    static uint16_t small;

    for (int i = 0; i < LENGTH; i++) {
        uint64_t expected = i % 3 ? __atomic_load_n(&large, __ATOMIC_ACQUIRE) : own;

        own += hash = mix(hash, __atomic_fetch_add(&large, hash, __ATOMIC_SEQ_CST) & 1);
        hash = mix(hash, __atomic_exchange_n(&small, (uint16_t)hash, __ATOMIC_ACQ_REL));
        hash = mix(hash, __atomic_fetch_or(&small, 0x11, __ATOMIC_RELAXED));
        hash = mix(hash, __atomic_fetch_and(&large, ~(hash & 1), __ATOMIC_RELEASE));
        hash = mix(hash,
                   __atomic_compare_exchange_n(&large, &expected, own, false, __ATOMIC_SEQ_CST,
                                               __ATOMIC_RELAXED));
        __atomic_store_n(&small, (uint16_t)(expected ^ small), __ATOMIC_SEQ_CST);
    }
    return mix(hash, large);
}

static jmp_buf escape;

/* NOLINTNEXTLINE(misc-no-recursion) */
static uint64_t descend(uint64_t hash, int depth)
{
    volatile uint64_t frame[depth + 1];

    frame[depth] = hash;
    switch (depth == 0 ? 7 : hash % 7) {
    case 0:
        return descend(mix(hash, 1), depth - 1) + 1;
    case 1:
        return descend(mix(hash, 2), depth - 1) ^ frame[depth];
    case 2:
        return descend(mix(hash, 3), depth - 1) * descend(mix(hash, 4), depth / 2);
    case 3:
        return descend(hash >> 1, depth - 1) - 5;
    case 4:
        return ~descend(hash + 3, depth - 1);
    case 7:
        if (hash % 5 == 0)
            longjmp(escape, 1);
        return hash;
    default:
        return descend(hash * 3 + 1, depth - 1);
    }
}

static uint64_t control(uint64_t seed)
{
    static uint64_t (*volatile indirect)(uint64_t, int) = descend;
    volatile uint64_t hash = seed;

    for (volatile int i = 0; i < 200; i++) {
        hash = mix(hash, (uint64_t)i);
        if (setjmp(escape) == 0)
            hash = indirect(hash, 12);
    }
    return hash;
}

/* The vDSO reads pages that belong to the kernel. The coarse clock never needs a system call. */
static uint64_t clock_in_vdso(uint64_t seed)
{
    struct timespec now = {0};

    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return seed + (now.tv_sec > 0 || now.tv_nsec > 0);
}

const Exercise exercises[] = {
    {"integers", integers}, {"floats", floats},       {"vectors", vectors},
    {"strings", strings},   {"library", library},     {"atomics", atomics},
    {"control", control},   {"clock", clock_in_vdso}, {NULL, NULL},
};
