/* Most strings that differ do so in their first byte, which takes no call to find. What has a
 * constant size is left to the compiler. */
#include_next <string.h>

#if defined __OPTIMIZE__ && defined __GLIBC__ && !defined TUNAN_INLINE_COMPARE
#define TUNAN_INLINE_COMPARE(a, b) (*(const unsigned char *)(a) - *(const unsigned char *)(b))

__BEGIN_DECLS

#ifndef strcmp
__extern_always_inline int __NTH(strcmp(const char *__a, const char *__b))
{
    int __first = TUNAN_INLINE_COMPARE(__a, __b);

    return __first != 0 ? __first : __builtin_strcmp(__a, __b);
}
#endif

#ifndef strncmp
__extern_always_inline int __NTH(strncmp(const char *__a, const char *__b, size_t __size))
{
    int __first = __size != 0 ? TUNAN_INLINE_COMPARE(__a, __b) : 0;

    return __first != 0 ? __first : __builtin_strncmp(__a, __b, __size);
}
#endif

#ifndef memcmp
__extern_always_inline int __NTH(memcmp(const void *__a, const void *__b, size_t __size))
{
    int __first = !__builtin_constant_p(__size) && __size != 0 ? TUNAN_INLINE_COMPARE(__a, __b) : 0;

    return __first != 0 ? __first : __builtin_memcmp(__a, __b, __size);
}
#endif

__END_DECLS

#endif
