/* As string.h does for C, for the comparisons of libstdc++'s strings. */
#ifndef TUNAN_INLINE_CHAR_TRAITS
#define TUNAN_INLINE_CHAR_TRAITS

#include <bits/stl_algobase.h>

__attribute__((__always_inline__)) inline int __tunan_memcmp(const void *__a, const void *__b,
                                                             __SIZE_TYPE__ __size)
{
    int __first = !__builtin_constant_p(__size) && __size != 0
        ? *(const unsigned char *)__a - *(const unsigned char *)__b
        : 0;

    return __first != 0 ? __first : __builtin_memcmp(__a, __b, __size);
}

#define __builtin_memcmp __tunan_memcmp
#include_next <bits/char_traits.h>
#undef __builtin_memcmp

#endif
