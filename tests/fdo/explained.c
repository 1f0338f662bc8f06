/* A loop that can't be vectorised, and one that can, whose work is in proportion to PARTS. */
#include <stdio.h>

#ifndef PARTS
#define PARTS 8
#endif
#define LENGTH 4096

static unsigned links[LENGTH], cells[LENGTH];

__attribute__((noinline)) static unsigned steady(unsigned at)
{
    for (int i = 0; i < LENGTH; i++) /* CHAIN */
        at = links[at % LENGTH] + at / 3;
    return at;
}

__attribute__((noinline)) static void shrinking(unsigned step)
{
    for (int i = 0; i < LENGTH; i++) /* VECTOR */
        cells[i] = cells[i] * 5 + step;
}

int main(int argc, char **argv)
{
    unsigned at = (unsigned)argc;

    for (unsigned i = 0; i < LENGTH; i++)
        links[i] = i * 7919;
    for (int round = 0; round < 50000; round++) {
        at = steady(at);
        for (int part = 0; part < 2 * PARTS; part++)
            shrinking(at);
    }
    printf("%u\n", at);
    return cells[at % LENGTH] == 1 && argv[1] != NULL;
}
