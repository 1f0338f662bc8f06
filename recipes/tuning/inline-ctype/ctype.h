/* In C, isalpha() and its kin read the locale's table in line. libstdc++ turns that off. */
#include_next <ctype.h>

#ifndef TUNAN_INLINE_CTYPE
#define TUNAN_INLINE_CTYPE
#if defined __cplusplus && defined __OPTIMIZE__ && defined __GLIBC__ && defined __NO_CTYPE

#define TUNAN_INLINE_CLASS(name)                                                                   \
    __extern_inline int __NTH(is##name(int __c))                                                   \
    {                                                                                              \
        return (*__ctype_b_loc())[__c] & (unsigned short)_IS##name;                                \
    }

#define TUNAN_INLINE_CASE(name)                                                                    \
    __extern_inline int __NTH(to##name(int __c))                                                   \
    {                                                                                              \
        return __c >= -128 && __c < 256 ? (*__ctype_to##name##_loc())[__c] : __c;                  \
    }

extern "C" {
TUNAN_INLINE_CLASS(alnum)
TUNAN_INLINE_CLASS(alpha)
TUNAN_INLINE_CLASS(lower)
TUNAN_INLINE_CLASS(print)
TUNAN_INLINE_CLASS(punct)
TUNAN_INLINE_CLASS(space)
TUNAN_INLINE_CLASS(upper)
TUNAN_INLINE_CLASS(xdigit)
TUNAN_INLINE_CASE(lower)
TUNAN_INLINE_CASE(upper)
}

#endif
#endif
