AC_INIT([Colonnade], [0.2.0], [], [colonnade])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
: ${AR_FLAGS=cr}
AM_PROG_AR
LT_INIT([disable-static])

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.74 gobject-2.0 gmodule-no-export-2.0])
PKG_CHECK_MODULES([DEPS], [gio-2.0 gmp jansson >= 2.14 libedit liblz4 libsystemd libuv >= 1.44
                           libxcrypt >= 4.3 libxml-2.0 openssl uuid zlib])
dnl Only the header, which holds all of it.
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
dnl The client library links these two, and nothing else of the above.
PKG_CHECK_MODULES([SSL], [openssl >= 3.0])
PKG_CHECK_MODULES([THRIFT], [thrift_c_glib])
dnl Only the libraries: RocksDB's compiler flags are for C++.
PKG_CHECK_MODULES([ROCKSDB], [rocksdb >= 7.8])
ROCKSDB_CFLAGS=`$PKG_CONFIG --cflags-only-I rocksdb`
dnl Each range runs from the first version with a bug that loses data to the first without it; see
dnl src/store/embedded/rocksdb/BUGS.md. The server checks the library that it runs on against them too.
for range in 8.1:8.7 8.9:9.5 11.1:11.6; do
    first=${range%:*} fixed=${range#*:}
    PKG_CHECK_EXISTS([rocksdb >= $first rocksdb < $fixed],
        [AC_MSG_ERROR([RocksDB has a bug that can lose data from $first until $fixed; install another version])])
    unsafe_rocksdb="$unsafe_rocksdb{\"$first\",\"$fixed\"},"
done
ROCKSDB_CFLAGS="$ROCKSDB_CFLAGS -DCLN_UNSAFE_ROCKSDB='$unsafe_rocksdb'"
dnl RocksDB's buffers and the cache's entries fragment glibc's heap, past any memory setting.
AC_ARG_WITH([jemalloc], [AS_HELP_STRING([--without-jemalloc], [use the C library's malloc])])
dnl Only libraries call malloc, so the linker would leave it out; libtool keeps one word in order.
AS_IF([test "x$with_jemalloc" != xno],
      [PKG_CHECK_MODULES([MALLOC], [jemalloc])
       MALLOC_LIBS="-Wl,--push-state,--no-as-needed,`echo $MALLOC_LIBS | tr ' ' ,`,--pop-state"])
PKG_CHECK_MODULES([BLOG], [gio-2.0 jansson libcmark libmicrohttpd uuid])
PKG_CHECK_VAR([GLIB_COMPILE_RESOURCES], [gio-2.0], [glib_compile_resources])

AC_ARG_VAR([THRIFT], [the Thrift compiler])
AC_PATH_PROG([THRIFT], [thrift])
AS_IF([test -z "$THRIFT"], [AC_MSG_ERROR([the Thrift compiler is missing (Debian: thrift-compiler)])])
AC_PATH_PROG([BISON], [bison])
AC_PATH_PROG([FLEX], [flex])
AS_IF([test -z "$BISON" || test -z "$FLEX"], [AC_MSG_ERROR([bison or flex is missing; they make the CQL parser])])
AC_PATH_PROG([PERL], [perl])
AS_IF([test -z "$PERL"], [AC_MSG_ERROR([perl is missing; it repairs the code that Thrift generates])])

dnl Only the tests need Python. The first python3 on PATH is often a private one that cannot see
dnl the system's packages, so try each. The name alone proves nothing: thrift/ here would match it.
AC_ARG_VAR([PYTHON], [a Python 3.10 or later with thrift and pytest, for the tests])
AC_CACHE_CHECK([for a Python that can import thrift and pytest], [ac_cv_path_PYTHON],
    [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3 python],
        [AS_IF(["$ac_path_PYTHON" -c \
                    'import pytest, sys, thrift.protocol.TProtocol
sys.exit(sys.hexversion < 0x30a0000)' \
                    2>&AS_MESSAGE_LOG_FD],
               [ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:])],
        [ac_cv_path_PYTHON=no], [$PATH$PATH_SEPARATOR/usr/bin])])
PYTHON=$ac_cv_path_PYTHON
AS_IF([test "x$PYTHON" = xno],
      [AC_MSG_WARN([make check needs one (Debian: python3-thrift python3-six python3-pytest)])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARN_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla"
WARN_CFLAGS="$WARN_CFLAGS -Wno-missing-field-initializers"
AS_IF([test "x$enable_werror" = xyes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

AC_ARG_ENABLE([thread-sanitizer],
              [AS_HELP_STRING([--enable-thread-sanitizer], [build for make check-threads])])
AM_CONDITIONAL([THREAD_SANITIZER], [test "x$enable_thread_sanitizer" = xyes])
AM_COND_IF([THREAD_SANITIZER], [CFLAGS="$CFLAGS -fsanitize=thread"])

dnl The man pages are made by running the program.
AM_CONDITIONAL([CROSS_COMPILING], [test "x$cross_compiling" = xyes])

PKG_INSTALLDIR
AC_CONFIG_FILES([comparators/colonnade-comparator.pc thrift/client/colonnade-client.pc])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
