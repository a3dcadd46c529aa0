# Aggregates here name only the members that differ from their defaults, hence the one exception.
warnings = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wnon-virtual-dtor \
  -Woverloaded-virtual -Wcast-qual -Wformat=2 -Wimplicit-fallthrough -Wno-missing-field-initializers
# GCC takes the files that a unit includes for headers, and would warn of their anonymous namespaces.
warnings += -Wno-subobject-linkage -Wno-unknown-warning-option

AM_CPPFLAGS = -I$(srcdir) -I$(srcdir)/src -I$(srcdir)/rm-interfaces -DLANAI_DEFAULT_HOME='"$(spooldir)"' \
  -DLANAI_LIBEXEC='"$(pkglibexecdir)"' $(CORE_CFLAGS) $(DAEMON_CFLAGS) $(CLIENT_CFLAGS) $(HEADERS_CFLAGS) $(ICAL_CFLAGS)
# The linker drops the functions that a program does not call, and with them the need for their libraries.
AM_CXXFLAGS = -std=c++20 -pthread $(warnings) $(FASTER_CXXFLAGS) -ffunction-sections -fdata-sections
AM_LDFLAGS = -Wl,--as-needed,--gc-sections

bin_PROGRAMS = lanai
sbin_PROGRAMS = lanaid
pkglibexec_PROGRAMS = lanai-openpbs
noinst_LIBRARIES = libcore.a libdaemon.a

# Each folder is compiled as one translation unit, so that the standard headers are parsed once for all of its files.
# units/FOLDER.cpp includes every .cpp file of FOLDER but *_main.cpp. A new file needs no entry here; a new folder does.
core_units = units/src/base.cpp units/src/base/os.cpp units/src/model.cpp \
  units/src/config.cpp units/src/config/parameters.cpp \
  units/src/protocol.cpp \
  units/src/sched.cpp units/src/sched/accounting.cpp units/src/sched/placement.cpp units/src/sched/policy.cpp \
  units/src/sched/ranges.cpp units/src/sched/reservations.cpp units/src/sched/resources.cpp \
  units/src/explain.cpp units/src/explain/reports.cpp units/src/explain/wording.cpp \
  units/src/storage.cpp units/src/storage/backup.cpp units/src/storage/history.cpp units/src/storage/state.cpp \
  units/src/offline/dump.cpp units/src/offline/maui-import.cpp units/src/offline/simulate.cpp \
  units/src/offline/pbs-import.cpp units/src/offline/whatif.cpp \
  units/rm-interfaces.cpp units/rm-interfaces/common.cpp units/rm-interfaces/exec.cpp \
  units/rm-interfaces/gridengine.cpp units/rm-interfaces/openpbs.cpp units/rm-interfaces/sim.cpp \
  units/rm-interfaces/torque.cpp
daemon_units = units/src/daemon.cpp units/src/daemon/api.cpp units/src/daemon/bank.cpp units/src/daemon/loop.cpp \
  units/src/daemon/monitor.cpp units/src/daemon/monitor/alerts.cpp units/src/daemon/monitor/dashboard.cpp \
  units/src/daemon/monitor/dashboard/web.cpp units/src/daemon/monitor/metrics.cpp units/src/daemon/replication.cpp
cli_units = units/src/cli.cpp units/src/cli/commands.cpp units/src/cli/offline.cpp
loadleveler_units = units/rm-interfaces/loadleveler.cpp

units = $(core_units) $(daemon_units) $(cli_units) $(loadleveler_units) $(support_units) $(test_units)
# A unit is rewritten only when its folder's list of files has changed.
$(units): list-of-files
	@$(MKDIR_P) $(@D) && (cd "$(srcdir)" && LC_ALL=C ls $(@:units/%.cpp=%)/*.cpp) | \
	  sed '/_main\.cpp$$/d; s/.*/#include "&"/' >$@.new && { cmp -s $@.new $@ || cp $@.new $@; } && rm $@.new

units: $(units)

nodist_libcore_a_SOURCES = $(core_units)
nodist_libdaemon_a_SOURCES = $(daemon_units)

lanai_SOURCES = src/cli/lanai_main.cpp
nodist_lanai_SOURCES = $(cli_units)
lanai_LDADD = libcore.a $(CORE_LIBS) $(CLIENT_LIBS)

lanaid_SOURCES = src/cli/lanaid_main.cpp
nodist_lanaid_SOURCES = units/src/cli.cpp
lanaid_LDADD = libdaemon.a libcore.a $(CORE_LIBS) $(DAEMON_LIBS)

lanai_openpbs_SOURCES = rm-interfaces/openpbs/openpbs_main.cpp
lanai_openpbs_LDADD = libcore.a $(CORE_LIBS) $(ICAL_LIBS)

if LOADLEVELER
pkglibexec_PROGRAMS += lanai-loadleveler
lanai_loadleveler_SOURCES = rm-interfaces/loadleveler/loadleveler_main.cpp
nodist_lanai_loadleveler_SOURCES = $(loadleveler_units)
lanai_loadleveler_CPPFLAGS = $(AM_CPPFLAGS) $(LOADLEVELER_CFLAGS)
lanai_loadleveler_LDADD = libcore.a $(CORE_LIBS) $(LOADLEVELER_LIBS)
endif

# The assembler builds the dashboard's pages into the daemon.
$(top_builddir)/units/src/daemon/monitor/dashboard/web.o: $(srcdir)/src/daemon/monitor/dashboard/web/*.* \
  $(srcdir)/src/daemon/monitor/dashboard/web/pages/*

# Maui's command names are links to lanai, in the build folder too.
maui_commands = canceljob changeparam checkjob checknode diagnose mdiag mjobctl mrsvctl mschedctl releasehold \
  releaseres resetstats runjob schedctl sethold setqos setres setspri showbf showconfig showhold showq showres \
  showstart showstate showstats
own_commands = alerts backup changes check-config dump handover history import-pbs licenses parameters perfmon plan \
  querylog reload report restore simulate status tune wake whatif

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

.PHONY: list-of-files print-flags units update-docs

CLEANFILES = $(units) $(maui_commands) $(EXTRA_PROGRAMS)

include $(srcdir)/install.am
include $(srcdir)/tests/tests.am
