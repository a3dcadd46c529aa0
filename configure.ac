AC_INIT([Lanai], [0.4.0], [], [lanai])
AC_CONFIG_SRCDIR([src/sched/pass.cpp])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax -Wall -Werror])
AM_SILENT_RULES([yes])

: "${CXXFLAGS=-O2}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_LANG([C++])

# GCC compiles a whole folder faster if it does not collect garbage until it has used 600 MB.
usual_cxxflags=$CXXFLAGS
CXXFLAGS="$CXXFLAGS -Werror --param=ggc-min-heapsize=600000"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [FASTER_CXXFLAGS=--param=ggc-min-heapsize=600000])
CXXFLAGS=$usual_cxxflags
AC_SUBST([FASTER_CXXFLAGS])

AC_ARG_WITH([spooldir],
  [AS_HELP_STRING([--with-spooldir=DIR], [the home when MAUIHOMEDIR is not set @<:@/usr/local/maui@:>@])],
  [spooldir=$withval], [spooldir=/usr/local/maui])
AC_SUBST([spooldir])

AC_ARG_WITH([loadleveler],
  [AS_HELP_STRING([--with-loadleveler@<:@=DIR@:>@], [build the LoadLeveler adapter, with DIR/include/llapi.h and DIR/lib])],
  [], [with_loadleveler=no])
AS_IF([test "$with_loadleveler" != no], [
  LOADLEVELER_LIBS=-lllapi
  AS_IF([test "$with_loadleveler" != yes], [
    LOADLEVELER_CFLAGS="-isystem $with_loadleveler/include"
    LOADLEVELER_LIBS="-L$with_loadleveler/lib -Wl,-rpath,$with_loadleveler/lib -lllapi"])
  usual_cppflags=$CPPFLAGS usual_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $LOADLEVELER_CFLAGS" LIBS="$LOADLEVELER_LIBS $LIBS"
  AC_MSG_CHECKING([for ll_start_job_ext])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[extern "C" {
#include <llapi.h>
}]], [[return ll_start_job_ext(0);]])],
    [AC_MSG_RESULT([yes])], [AC_MSG_FAILURE([no llapi.h and libllapi have it; give --with-loadleveler=DIR])])
  CPPFLAGS=$usual_cppflags LIBS=$usual_libs])
AC_SUBST([LOADLEVELER_CFLAGS])
AC_SUBST([LOADLEVELER_LIBS])
AM_CONDITIONAL([LOADLEVELER], [test "$with_loadleveler" != no])

AC_SEARCH_LIBS([dlopen], [dl])
PKG_CHECK_MODULES([CORE], [fmt >= 9 libpcre2-8 pugixml zlib munge muparser nettle])
PKG_CHECK_MODULES([DAEMON], [spdlog sqlite3 >= 3.35 libmicrohttpd >= 0.9.74 libcurl libmariadb libsystemd])
PKG_CHECK_MODULES([CLIENT], [libcurl sqlite3])
PKG_CHECK_MODULES([ICAL], [libical >= 3])
PKG_CHECK_MODULES([HEADERS], [CLI11 >= 2 RapidJSON >= 1.1])
PKG_CHECK_MODULES([TEST_JSON], [nlohmann_json >= 3.11], [], [AC_MSG_WARN([make check needs nlohmann/json])])
PKG_CHECK_MODULES([GTEST], [gmock_main], [], [AC_MSG_WARN([make check needs GoogleTest and GoogleMock])])
PKG_CHECK_MODULES([BENCHMARK], [benchmark], [], [AC_MSG_NOTICE([make bench needs Google Benchmark])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
