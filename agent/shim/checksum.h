#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint32_t checksum_byte(uint32_t sum, uint8_t byte)
{
    sum ^= (uint32_t)byte << 24;
    for (int bit = 0; bit < 8; bit++)
        sum = sum << 1 ^ (sum >> 31 ? 0x04c11db7 : 0);
    return sum;
}

/* What POSIX's cksum prints, which is the one digest that any shell script can make. */
static inline uint32_t posix_checksum(const char *bytes, size_t size)
{
    uint32_t sum = 0;

    for (size_t i = 0; i < size; i++)
        sum = checksum_byte(sum, (uint8_t)bytes[i]);
    for (; size > 0; size >>= 8)
        sum = checksum_byte(sum, (uint8_t)size);
    return ~sum;
}
