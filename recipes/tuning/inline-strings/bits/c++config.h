/* Before C++20, libstdc++ declares std::string as an extern template, so most of its members are
 * calls into the shared library. At -1, this macro lets the compiler inline them, as C++20 does.
 * The old ABI's strings share one empty value, of which there must be no second copy. */
#include_next <bits/c++config.h>

#if _GLIBCXX_EXTERN_TEMPLATE > 0 && _GLIBCXX_USE_CXX11_ABI
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE (-1)
#endif
