# Aggregates here name only the members that differ from their defaults, hence the one exception.
warnings = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wnon-virtual-dtor \
  -Woverloaded-virtual -Wcast-qual -Wformat=2 -Wimplicit-fallthrough -Wno-missing-field-initializers

AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/rm-interfaces -DLANAI_DEFAULT_HOME='"$(spooldir)"' \
  -DLANAI_LIBEXEC='"$(pkglibexecdir)"' $(CORE_CFLAGS) $(DAEMON_CFLAGS) $(CLIENT_CFLAGS) $(HEADERS_CFLAGS) $(ICAL_CFLAGS)
AM_CXXFLAGS = -std=c++20 -pthread $(warnings)
AM_LDFLAGS = -Wl,--as-needed

bin_PROGRAMS = lanai
sbin_PROGRAMS = lanaid
pkglibexec_PROGRAMS = lanai-openpbs
noinst_LIBRARIES = libcore.a libdaemon.a

include $(srcdir)/sources.am

libcore_a_SOURCES =
libdaemon_a_SOURCES =

lanai_LDADD = libdaemon.a libcore.a $(CORE_LIBS) $(CLIENT_LIBS)
lanai_SOURCES = src/commands/lanai_main.cpp

lanaid_LDADD = libdaemon.a libcore.a $(CORE_LIBS) $(DAEMON_LIBS)
lanaid_SOURCES = src/commands/lanaid_main.cpp src/commands/arguments.cpp

lanai_openpbs_LDADD = libcore.a $(CORE_LIBS) $(ICAL_LIBS)
lanai_openpbs_SOURCES = rm-interfaces/openpbs/openpbs_main.cpp

if LOADLEVELER
pkglibexec_PROGRAMS += lanai-loadleveler
lanai_loadleveler_CPPFLAGS = $(AM_CPPFLAGS) $(LOADLEVELER_CFLAGS)
lanai_loadleveler_LDADD = libcore.a $(CORE_LIBS) $(LOADLEVELER_LIBS)
lanai_loadleveler_SOURCES = $(loadleveler_sources)
endif

if UNITY
nodist_libcore_a_SOURCES = $(core_units)
nodist_libdaemon_a_SOURCES = $(daemon_units)
nodist_lanai_SOURCES = $(command_units)
# The commands need only a part of some folders, and none of the libraries that the rest does.
AM_CXXFLAGS += -ffunction-sections -fdata-sections -Wno-subobject-linkage -Wno-unknown-warning-option
AM_LDFLAGS += -Wl,--gc-sections
else
libcore_a_SOURCES += $(core_sources)
libdaemon_a_SOURCES += $(daemon_sources)
lanai_SOURCES += $(command_sources)
endif

units = $(core_units) $(daemon_units) $(command_units) $(support_units) $(test_units)
$(units): $(srcdir)/sources.am
	@$(MKDIR_P) $(@D) && folder=`echo $@ | sed 's|^unity/||; s|\.cpp$$||'` && \
	  printf '%s\n' $(core_sources) $(daemon_sources) $(command_sources) $(support_sources) $(test_sources) | \
	  sed -n "s|^$$folder/[^/]*\.cpp|#include \"$(abs_srcdir)/&\"|p" >$@

# The assembler builds these into the daemon.
web_files = src/dashboard/web/app.js src/dashboard/web/charts.js src/dashboard/web/cluster.js src/dashboard/web/dom.js \
  src/dashboard/web/icon.svg src/dashboard/web/index.html src/dashboard/web/jobs.js src/dashboard/web/policy.js \
  src/dashboard/web/sheet.js src/dashboard/web/style.css
EXTRA_libdaemon_a_SOURCES = $(web_files)
$(top_builddir)/src/dashboard/assets.o $(top_builddir)/unity/src/dashboard.o: $(web_files)

# Maui's command names are links to lanai, in the build folder too.
maui_commands = canceljob changeparam checkjob checknode diagnose mdiag mjobctl releasehold releaseres resetstats runjob \
  schedctl sethold setqos setres setspri showbf showconfig showhold showq showres showstart showstate showstats
own_commands = alerts backup changes check-config dump history parameters perfmon plan querylog reload report restore \
  simulate status tune wake whatif

all-local:
	@for name in $(maui_commands); do test -L $$name || $(LN_S) lanai $$name; done

# The pages that the programs write. A test fails while they are out of date.
update-docs: all
	./lanai parameters >"$(srcdir)/docs/parameters.md"
	./lanai --man >"$(srcdir)/docs/man/lanai.1"
	./lanaid --man >"$(srcdir)/docs/man/lanaid.8"
	for name in $(maui_commands); do ./$$name --man >"$(srcdir)/docs/man/$$name.1"; done
	for name in $(own_commands); do ./lanai $$name --man >"$(srcdir)/docs/man/lanai-$$name.1"; done

print-flags:
	@echo -std=c++20 $(warnings) $(DAEMON_CFLAGS) '-DLANAI_DEFAULT_HOME="."' '-DLANAI_LIBEXEC="."' '-DPACKAGE_VERSION="0"'

.PHONY: print-flags update-docs

CLEANFILES = $(units) $(maui_commands) $(EXTRA_PROGRAMS)

include $(srcdir)/install.am
include $(srcdir)/tests/tests.am
