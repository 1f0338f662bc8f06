AC_PREREQ([2.69])
AC_INIT([tunan], [0.2.0])
AC_CONFIG_SRCDIR([cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])

for folder in . build debug; do
    AS_IF([test "$(pwd -P)" = "$(cd "$srcdir/$folder" 2>/dev/null && pwd -P)"],
          [AC_MSG_ERROR([this is a source folder. From the top, run:
  mkdir _build && cd _build && ../configure])])
done

AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_PROG_LN_S
AC_PROG_SED
AC_CHECK_PROG([MSGFMT], [msgfmt], [msgfmt])
AS_IF([test -z "$MSGFMT"], [AC_MSG_ERROR([msgfmt is missing: install gettext])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

dnl Up to version 14, Clang calls a variable unused that is there for its clean-up alone.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if !__clang__ || __clang_major__ > 14
#error
#endif]])], [AC_SUBST([FALSE_WARNINGS], [-Wno-unused-variable])])

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.62 jansson >= 2.11])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.24])
PKG_CHECK_MODULES([ELF], [libelf libdw])
PKG_CHECK_MODULES([CAPSTONE], [capstone])
PKG_CHECK_MODULES([ZSTD], [libzstd])
PKG_CHECK_MODULES([LIBEDIT], [libedit])
PKG_CHECK_MODULES([FETCH], [libcurl libarchive libcrypto >= 1.1.1])
PKG_CHECK_MODULES([HTTP], [libmicrohttpd >= 0.9.59])
AC_CHECK_LIB([isal], [isal_read_gzip_header],
    [AC_DEFINE([HAVE_ISAL], [1], [Whether ISA-L inflates gzip]) AC_SUBST([ISAL_LIBS], [-lisal])],
    [AC_MSG_NOTICE([without ISA-L, installing a toolchain takes longer])])
AC_CHECK_LIB([pfm], [pfm_initialize], [AC_SUBST([PFM_LIBS], [-lpfm])],
             [AC_MSG_ERROR([libpfm4 is missing: install libpfm4-dev or libpfm-devel])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
