#include "agent/stacks/python_lines.h"

#define CODE_UNIT 2
#define NO_LINE (-128)

/* The kinds of entry from 3.11 on, but for the short ones, which stay on their line. */
enum {
    SAME_LINE = 10, /* and the next two move down by one and by two */
    NO_COLUMNS = 13,
    LONG_FORM = 14,
};

/* Pairs of steps, in bytes and in lines. Up to 3.9 a pair starts a line, and in 3.10 covers one. */
static int from_pairs(unsigned minor, const uint8_t *table, size_t size, uint64_t offset)
{
    uint64_t reached = 0;
    int line = 0;

    for (size_t i = 0; i + 1 < size && reached <= offset; i += 2) {
        int step = table[i + 1] - (table[i + 1] >= 128 ? 256 : 0);

        reached += table[i];
        if (minor < 10 ? reached <= offset : step != NO_LINE)
            line += step;
    }
    return line;
}

/* Six bits a byte, the lowest first; the lowest of all is the sign. */
static int signed_number(const uint8_t *next, const uint8_t *end)
{
    unsigned number = 0;

    for (unsigned shift = 0; next < end && shift < 24; shift += 6) {
        number |= (*next & 63U) << shift;
        if ((*next++ & 64) == 0)
            break;
    }
    return number % 2 != 0 ? -(int)(number / 2) : (int)(number / 2);
}

/* Only the first byte of an entry has its top bit set. It holds the kind and the length. */
static int from_locations(const uint8_t *table, size_t size, uint64_t offset)
{
    uint64_t reached = 0;
    int line = 0;

    for (size_t i = 0; i < size && reached <= offset; i++) {
        int kind = table[i] >> 3 & 15;

        if (table[i] < 128)
            continue;
        reached += CODE_UNIT * (uint64_t)((table[i] & 7) + 1);
        if (kind == NO_COLUMNS || kind == LONG_FORM)
            line += signed_number(table + i + 1, table + size);
        else if (kind >= SAME_LINE && kind < NO_COLUMNS)
            line += kind - SAME_LINE;
    }
    return line;
}

int tn_python_line(unsigned minor, const uint8_t *table, size_t size, uint64_t offset)
{
    return minor < 11 ? from_pairs(minor, table, size, offset)
                      : from_locations(table, size, offset);
}
