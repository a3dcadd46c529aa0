AC_INIT([Lanai], [0.1.0], [], [lanai])
AC_CONFIG_SRCDIR([src/planner/pass.cpp])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax -Wall -Werror])
AM_SILENT_RULES([yes])

: "${CXXFLAGS=-O2 -g1}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_LANG([C++])

AC_ARG_WITH([spooldir],
  [AS_HELP_STRING([--with-spooldir=DIR], [the home when MAUIHOMEDIR is not set @<:@/usr/local/maui@:>@])],
  [spooldir=$withval], [spooldir=/usr/local/maui])
AC_SUBST([spooldir])

PKG_CHECK_MODULES([CORE], [fmt >= 9 libpcre2-8 pugixml zlib munge nettle])
PKG_CHECK_MODULES([DAEMON], [spdlog sqlite3 >= 3.33 libmicrohttpd >= 0.9.74])
PKG_CHECK_MODULES([CLIENT], [libcurl])
PKG_CHECK_MODULES([HEADERS], [CLI11 >= 2 nlohmann_json >= 3.11])
PKG_CHECK_MODULES([GTEST], [gmock_main], [], [AC_MSG_WARN([make check needs GoogleTest and GoogleMock])])
PKG_CHECK_MODULES([BENCHMARK], [benchmark], [], [AC_MSG_NOTICE([make bench needs Google Benchmark])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
