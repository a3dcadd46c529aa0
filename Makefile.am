# Aggregates here name only the members that differ from their defaults, hence the one exception.
warnings = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wnon-virtual-dtor \
  -Woverloaded-virtual -Wcast-qual -Wformat=2 -Wimplicit-fallthrough -Wno-missing-field-initializers

AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/rm-interfaces -DLANAI_DEFAULT_HOME='"$(spooldir)"' \
  -DLANAI_LIBEXEC='"$(pkglibexecdir)"' $(CORE_CFLAGS) $(DAEMON_CFLAGS) $(CLIENT_CFLAGS) $(HEADERS_CFLAGS)
AM_CXXFLAGS = -std=c++20 -pthread $(warnings)

bin_PROGRAMS = lanai
sbin_PROGRAMS = lanaid
pkglibexec_PROGRAMS = lanai-openpbs
noinst_LIBRARIES = libcore.a libdaemon.a

lanaid_LDADD = libdaemon.a libcore.a $(CORE_LIBS) $(DAEMON_LIBS)
lanaid_SOURCES = src/commands/lanaid_main.cpp src/commands/arguments.cpp

lanai_openpbs_LDADD = libcore.a $(CORE_LIBS)
lanai_openpbs_SOURCES = rm-interfaces/openpbs/openpbs_main.cpp

loadleveler_sources = \
  rm-interfaces/loadleveler/data_access.cpp rm-interfaces/loadleveler/data_access.hpp \
  rm-interfaces/loadleveler/loadleveler.cpp rm-interfaces/loadleveler/loadleveler.hpp \
  rm-interfaces/loadleveler/loadleveler_main.cpp rm-interfaces/loadleveler/machines.cpp \
  rm-interfaces/loadleveler/machines.hpp rm-interfaces/loadleveler/requirements.cpp \
  rm-interfaces/loadleveler/requirements.hpp rm-interfaces/loadleveler/steps.cpp rm-interfaces/loadleveler/steps.hpp
if LOADLEVELER
pkglibexec_PROGRAMS += lanai-loadleveler
lanai_loadleveler_CPPFLAGS = $(AM_CPPFLAGS) $(LOADLEVELER_CFLAGS)
lanai_loadleveler_LDADD = libcore.a $(CORE_LIBS) $(LOADLEVELER_LIBS)
lanai_loadleveler_SOURCES = $(loadleveler_sources)
endif

lanai_LDADD = libdaemon.a libcore.a $(CORE_LIBS) $(CLIENT_LIBS)
lanai_SOURCES = \
  src/commands/arguments.cpp src/commands/arguments.hpp src/commands/backup.cpp src/commands/check_config.cpp \
  src/commands/checkjob.cpp src/commands/checknode.cpp src/commands/client.cpp src/commands/client.hpp \
  src/commands/commands.hpp src/commands/diagnose.cpp src/commands/diagnose.hpp src/commands/diagnose_jobs.cpp \
  src/commands/diagnose_nodes.cpp src/commands/diagnose_policies.cpp src/commands/history.cpp src/commands/holds.cpp \
  src/commands/lanai_main.cpp src/commands/layout.cpp src/commands/layout.hpp src/commands/link.cpp \
  src/commands/link.hpp src/commands/load.cpp src/commands/node_layout.hpp src/commands/orders.cpp \
  src/commands/parameters.cpp src/commands/plan.cpp src/commands/schedctl.cpp src/commands/setqos.cpp \
  src/commands/setres.cpp src/commands/setspri.cpp src/commands/showbf.cpp src/commands/showq.cpp \
  src/commands/showres.cpp src/commands/showstart.cpp src/commands/showstate.cpp src/commands/showstats.cpp \
  src/commands/simulate.cpp src/commands/status.cpp src/commands/status.hpp src/commands/study_flags.cpp \
  src/commands/study_flags.hpp src/commands/times.cpp src/commands/times.hpp src/commands/tune.cpp \
  src/commands/wake.cpp src/commands/whatif.cpp

libcore_a_SOURCES = \
  rm-interfaces/any_pbs.hpp rm-interfaces/catalogue.cpp rm-interfaces/catalogue.hpp rm-interfaces/dumps.cpp \
  rm-interfaces/dumps.hpp rm-interfaces/extensions.cpp rm-interfaces/extensions.hpp rm-interfaces/index_ranges.hpp \
  rm-interfaces/recent_ends.hpp rm-interfaces/resource_manager.hpp rm-interfaces/tagged.cpp rm-interfaces/tagged.hpp \
  rm-interfaces/task_layout.cpp rm-interfaces/task_layout.hpp rm-interfaces/unreadable.hpp \
  rm-interfaces/child/child_adapter.cpp rm-interfaces/child/child_adapter.hpp rm-interfaces/child/conversation.cpp \
  rm-interfaces/child/conversation.hpp rm-interfaces/child/fields.hpp rm-interfaces/child/protocol.cpp \
  rm-interfaces/child/protocol.hpp rm-interfaces/child/serve.cpp rm-interfaces/child/serve.hpp \
  rm-interfaces/gridengine/accounting.cpp rm-interfaces/gridengine/accounting.hpp rm-interfaces/gridengine/cell.cpp \
  rm-interfaces/gridengine/cell.hpp rm-interfaces/gridengine/commands.cpp rm-interfaces/gridengine/commands.hpp \
  rm-interfaces/gridengine/gate.cpp rm-interfaces/gridengine/gate.hpp rm-interfaces/gridengine/grid_engine.cpp \
  rm-interfaces/gridengine/grid_engine.hpp rm-interfaces/gridengine/listing.cpp rm-interfaces/gridengine/listing.hpp \
  rm-interfaces/gridengine/submission.cpp rm-interfaces/gridengine/submission.hpp \
  rm-interfaces/openpbs/complex.cpp rm-interfaces/openpbs/complex.hpp rm-interfaces/openpbs/complex_jobs.cpp \
  rm-interfaces/openpbs/definitions.cpp rm-interfaces/openpbs/definitions.hpp rm-interfaces/openpbs/hosts.cpp \
  rm-interfaces/openpbs/hosts.hpp rm-interfaces/openpbs/json_dump.cpp rm-interfaces/openpbs/json_dump.hpp \
  rm-interfaces/openpbs/library.cpp rm-interfaces/openpbs/library.hpp rm-interfaces/openpbs/openpbs.cpp \
  rm-interfaces/openpbs/openpbs.hpp rm-interfaces/openpbs/pbs_conf.cpp rm-interfaces/openpbs/pbs_conf.hpp \
  rm-interfaces/openpbs/registration.cpp rm-interfaces/openpbs/registration.hpp \
  rm-interfaces/openpbs/select_reader.cpp rm-interfaces/openpbs/select_reader.hpp \
  rm-interfaces/sim/simulated_cluster.cpp rm-interfaces/sim/simulated_cluster.hpp \
  rm-interfaces/torque/accounting.cpp rm-interfaces/torque/accounting.hpp rm-interfaces/torque/codes.hpp \
  rm-interfaces/torque/connection.cpp rm-interfaces/torque/connection.hpp rm-interfaces/torque/dis.cpp \
  rm-interfaces/torque/dis.hpp rm-interfaces/torque/dump.cpp rm-interfaces/torque/dump.hpp \
  rm-interfaces/torque/job_cache.cpp rm-interfaces/torque/job_cache.hpp rm-interfaces/torque/job_reader.cpp \
  rm-interfaces/torque/job_reader.hpp rm-interfaces/torque/node_reader.cpp rm-interfaces/torque/node_reader.hpp \
  rm-interfaces/torque/record.hpp rm-interfaces/torque/request_reader.cpp rm-interfaces/torque/request_reader.hpp \
  rm-interfaces/torque/slots.cpp rm-interfaces/torque/slots.hpp rm-interfaces/torque/torque.cpp \
  rm-interfaces/torque/torque.hpp \
  src/advise/config_diff.cpp src/advise/config_diff.hpp src/advise/future.cpp src/advise/future.hpp \
  src/advise/prospect.cpp src/advise/prospect.hpp src/advise/tuning.cpp src/advise/tuning.hpp src/advise/whatif.cpp \
  src/advise/whatif.hpp \
  src/base/boxed.hpp src/base/contains.hpp src/base/curl_lines.hpp src/base/deadline_call.hpp src/base/error.hpp \
  src/base/file.cpp src/base/file.hpp src/base/flag_set.hpp src/base/hash.hpp src/base/hash_index.hpp \
  src/base/host.cpp src/base/host.hpp src/base/line_reader.cpp src/base/line_reader.hpp src/base/local_time.cpp \
  src/base/local_time.hpp src/base/mailbox.hpp src/base/munge.cpp src/base/munge.hpp src/base/name.cpp \
  src/base/name.hpp src/base/overloaded.hpp src/base/pattern.cpp src/base/pattern.hpp src/base/prefetch.hpp \
  src/base/size.cpp src/base/size.hpp src/base/socket.cpp src/base/socket.hpp src/base/subprocess.cpp \
  src/base/subprocess.hpp src/base/text.cpp src/base/text.hpp src/base/time.cpp src/base/time.hpp src/base/worker.hpp \
  src/base/workers.cpp src/base/workers.hpp \
  src/config/access_parameters.cpp src/config/alert_parameters.cpp src/config/bank_config.hpp \
  src/config/bank_parameters.cpp src/config/config.hpp src/config/credential_policy.hpp \
  src/config/daemon_parameters.cpp src/config/diagnostic.cpp src/config/diagnostic.hpp src/config/figures.cpp \
  src/config/figures.hpp src/config/home.cpp src/config/home.hpp src/config/lexer.cpp src/config/lexer.hpp \
  src/config/limit_parameters.cpp src/config/listing.cpp src/config/listing.hpp src/config/loader.cpp \
  src/config/loader.hpp src/config/manager_parameters.cpp src/config/monitor_config.hpp \
  src/config/monitor_parameters.cpp src/config/needs.cpp src/config/needs.hpp src/config/node_check.cpp \
  src/config/node_check.hpp src/config/node_parameters.cpp src/config/node_policy.hpp src/config/old_names.cpp \
  src/config/old_names.hpp src/config/order_parameters.cpp src/config/parameters.cpp src/config/parameters.hpp \
  src/config/pools.hpp src/config/priority_config.hpp src/config/priority_parameters.cpp src/config/readers.hpp \
  src/config/remote_access.cpp src/config/remote_access.hpp src/config/reservation_parameters.cpp \
  src/config/reservation_syntax.cpp src/config/reservation_syntax.hpp src/config/setting.hpp src/config/unapplied.cpp \
  src/config/value.cpp src/config/value.hpp \
  src/explain/advice_json.cpp src/explain/advice_report.hpp src/explain/brief.cpp src/explain/brief.hpp \
  src/explain/control_report.hpp src/explain/credentials.cpp src/explain/credentials.hpp src/explain/estimate.cpp \
  src/explain/estimate.hpp src/explain/fields.hpp src/explain/funds.hpp src/explain/history_json.cpp \
  src/explain/history_report.hpp src/explain/interventions.cpp src/explain/interventions.hpp src/explain/json.cpp \
  src/explain/json.hpp src/explain/json_codec.hpp src/explain/limits.cpp src/explain/limits.hpp \
  src/explain/node_report.hpp src/explain/node_watch.cpp src/explain/node_watch.hpp src/explain/nodes.cpp \
  src/explain/nodes.hpp src/explain/phrases.cpp src/explain/phrases.hpp src/explain/policy_report.hpp \
  src/explain/priorities.cpp src/explain/priorities.hpp src/explain/report.hpp src/explain/reporter.cpp \
  src/explain/reporter.hpp src/explain/reservations.cpp src/explain/reservations.hpp src/explain/room.cpp \
  src/explain/room.hpp src/explain/standing.cpp src/explain/standing.hpp src/explain/view.cpp src/explain/view.hpp \
  src/explain/why.cpp src/explain/why.hpp src/explain/windows.cpp src/explain/windows.hpp src/explain/withheld.cpp \
  src/explain/withheld.hpp \
  src/model/accounts.cpp src/model/accounts.hpp src/model/credentials.hpp src/model/funds.hpp src/model/habits.hpp \
  src/model/intervention.hpp src/model/job.hpp src/model/job_id.hpp src/model/ledger.cpp src/model/ledger.hpp \
  src/model/management.hpp src/model/manager_config.hpp src/model/meter.hpp src/model/node.hpp src/model/origin.hpp \
  src/model/petition.hpp src/model/plan.hpp src/model/queue.hpp src/model/refusal.hpp src/model/request.cpp \
  src/model/request.hpp src/model/reservation.hpp src/model/resources.hpp src/model/run_record.hpp \
  src/model/snapshot.cpp src/model/snapshot.hpp src/model/statistics.hpp src/model/verdict.hpp src/model/wishes.cpp \
  src/model/wishes.hpp \
  src/planner/access.cpp src/planner/access.hpp src/planner/amendment.cpp src/planner/amendment.hpp \
  src/planner/backfill.cpp src/planner/backfill.hpp src/planner/booking.cpp src/planner/booking.hpp \
  src/planner/calendar.cpp src/planner/calendar.hpp src/planner/fences.cpp src/planner/fences.hpp \
  src/planner/finder.cpp src/planner/finder.hpp src/planner/finding.hpp src/planner/forecast.cpp \
  src/planner/forecast.hpp src/planner/ground.hpp src/planner/machine.cpp src/planner/machine.hpp \
  src/planner/node_filter.cpp src/planner/node_filter.hpp src/planner/node_groups.cpp src/planner/node_groups.hpp \
  src/planner/node_rank.cpp src/planner/node_rank.hpp src/planner/node_set.cpp src/planner/node_set.hpp \
  src/planner/occupancy.cpp src/planner/occupancy.hpp src/planner/pass.cpp src/planner/pass.hpp \
  src/planner/placement.cpp src/planner/placement.hpp src/planner/planner.cpp src/planner/planner.hpp \
  src/planner/preemption.cpp src/planner/preemption.hpp src/planner/priority_pass.cpp src/planner/priority_pass.hpp \
  src/planner/reserver.cpp src/planner/reserver.hpp src/planner/running.cpp src/planner/running.hpp \
  src/planner/shapes.cpp src/planner/shapes.hpp src/planner/shortages.cpp src/planner/shortages.hpp \
  src/planner/stage.cpp src/planner/stage.hpp src/planner/survey.cpp src/planner/survey.hpp src/planner/sweep.cpp \
  src/planner/sweep.hpp src/planner/timeline.cpp src/planner/timeline.hpp src/planner/vacancies.cpp \
  src/planner/vacancies.hpp src/planner/workspace.cpp src/planner/workspace.hpp \
  src/policy/accountant.cpp src/policy/accountant.hpp src/policy/admission.cpp src/policy/admission.hpp \
  src/policy/billing.cpp src/policy/billing.hpp src/policy/chosen_qos.cpp src/policy/chosen_qos.hpp \
  src/policy/credit.hpp src/policy/deferral.cpp src/policy/deferral.hpp src/policy/eligibility.cpp \
  src/policy/eligibility.hpp src/policy/enforcement.cpp src/policy/enforcement.hpp src/policy/fairshare.cpp \
  src/policy/fairshare.hpp src/policy/grants.cpp src/policy/grants.hpp src/policy/holds.cpp src/policy/holds.hpp \
  src/policy/interventions.cpp src/policy/interventions.hpp src/policy/inventory.cpp src/policy/inventory.hpp \
  src/policy/limits.cpp src/policy/limits.hpp src/policy/load.cpp src/policy/load.hpp src/policy/periods.cpp \
  src/policy/periods.hpp src/policy/prediction.cpp src/policy/prediction.hpp src/policy/priority.cpp \
  src/policy/priority.hpp src/policy/starts.cpp src/policy/starts.hpp src/policy/statistics.cpp \
  src/policy/statistics.hpp src/policy/terms.cpp src/policy/terms.hpp \
  src/simulate/accounting_format.cpp src/simulate/chart.cpp src/simulate/chart.hpp src/simulate/csv_report.cpp \
  src/simulate/html_report.cpp src/simulate/json_report.cpp src/simulate/log_format.cpp src/simulate/log_format.hpp \
  src/simulate/maui_fields.cpp src/simulate/maui_fields.hpp src/simulate/maui_format.cpp \
  src/simulate/progress_line.hpp src/simulate/replay.cpp src/simulate/replay.hpp src/simulate/reports.hpp \
  src/simulate/statistics.cpp src/simulate/statistics.hpp src/simulate/study.cpp src/simulate/study.hpp \
  src/simulate/swf_format.cpp src/simulate/tables.cpp src/simulate/tables.hpp src/simulate/testbed.cpp \
  src/simulate/testbed.hpp src/simulate/text_report.cpp src/simulate/trace.cpp src/simulate/trace.hpp \
  src/simulate/trace_reader.cpp src/simulate/trace_reader.hpp

libdaemon_a_SOURCES = \
  src/alerts/alerter.cpp src/alerts/alerter.hpp src/alerts/conditions.cpp src/alerts/conditions.hpp \
  src/alerts/letters.cpp src/alerts/letters.hpp \
  src/api/access.cpp src/api/access.hpp src/api/advice_routes.cpp src/api/api.cpp src/api/api.hpp src/api/exchange.cpp \
  src/api/exchange.hpp src/api/history_routes.cpp src/api/http_server.cpp src/api/http_server.hpp \
  src/api/job_changes.cpp src/api/job_expression.cpp src/api/job_expression.hpp src/api/pacer.cpp src/api/pacer.hpp \
  src/api/queries.cpp src/api/reception.cpp src/api/reception.hpp src/api/request.cpp src/api/request.hpp \
  src/api/reservation_order.cpp src/api/reservation_order.hpp src/api/reservation_routes.cpp src/api/routes.hpp \
  src/api/scheduler_routes.cpp \
  src/bank/bank.cpp src/bank/bank.hpp src/bank/file_bank.cpp src/bank/file_bank.hpp src/bank/gold.cpp \
  src/bank/gold.hpp src/bank/sssrmap.cpp src/bank/sssrmap.hpp \
  src/daemon/daemon.cpp src/daemon/daemon.hpp src/daemon/doors.cpp src/daemon/doors.hpp src/daemon/program_runner.cpp \
  src/daemon/program_runner.hpp src/daemon/startup.cpp src/daemon/startup.hpp src/daemon/statistics_file.cpp \
  src/daemon/statistics_file.hpp src/daemon/takeover.cpp src/daemon/takeover.hpp src/daemon/wake_listener.cpp \
  src/daemon/wake_listener.hpp src/daemon/web_door.cpp src/daemon/web_door.hpp \
  src/dashboard/assets.cpp src/dashboard/assets.hpp src/dashboard/dashboard.cpp src/dashboard/dashboard.hpp \
  src/dashboard/inquiry.cpp src/dashboard/inquiry.hpp src/dashboard/live_pages.cpp src/dashboard/node_pages.cpp \
  src/dashboard/pages.hpp src/dashboard/paths.cpp src/dashboard/sheets.cpp \
  src/history/archive.cpp src/history/archive.hpp src/history/backup.cpp src/history/backup.hpp \
  src/history/chronicle.cpp src/history/chronicle.hpp src/history/events.cpp src/history/events.hpp \
  src/history/job_chronicle.cpp src/history/job_chronicle.hpp src/history/past_job.cpp src/history/past_job.hpp \
  src/history/pruning.cpp src/history/pruning.hpp src/history/samples.cpp src/history/samples.hpp \
  src/history/schema.cpp src/history/schema.hpp src/history/site_chronicle.cpp src/history/site_chronicle.hpp \
  src/history/usage.cpp src/history/usage.hpp \
  src/loop/bank_call.cpp src/loop/bank_call.hpp src/loop/board.cpp src/loop/board.hpp src/loop/call.cpp \
  src/loop/call.hpp src/loop/channel.hpp src/loop/commenter.cpp src/loop/commenter.hpp src/loop/federation.cpp \
  src/loop/federation.hpp src/loop/log.cpp src/loop/log.hpp src/loop/loop.cpp src/loop/loop.hpp src/loop/loop_bank.cpp \
  src/loop/loop_commands.cpp src/loop/loop_pass.cpp src/loop/manager_status.cpp src/loop/manager_status.hpp \
  src/loop/order.cpp src/loop/order.hpp src/loop/petitions.cpp src/loop/petitions.hpp src/loop/poll_timer.cpp \
  src/loop/poll_timer.hpp src/loop/programs.cpp src/loop/programs.hpp src/loop/run_records.cpp \
  src/loop/run_records.hpp src/loop/teller.cpp src/loop/teller.hpp src/loop/vitals.cpp src/loop/vitals.hpp \
  src/metrics/exposition.cpp src/metrics/gauges.cpp src/metrics/gauges.hpp src/metrics/load.cpp src/metrics/load.hpp \
  src/metrics/observation.hpp src/metrics/queue_figures.cpp src/metrics/queue_figures.hpp \
  src/migrate/checkpoint.cpp src/migrate/checkpoint.hpp src/migrate/hosts.cpp src/migrate/hosts.hpp \
  src/migrate/jobs.cpp src/migrate/jobs.hpp src/migrate/legacy.cpp src/migrate/legacy.hpp src/migrate/reservations.cpp \
  src/migrate/reservations.hpp src/migrate/source.cpp src/migrate/source.hpp src/migrate/usage.cpp \
  src/migrate/usage.hpp \
  src/monitor/courier.cpp src/monitor/courier.hpp src/monitor/monitor.cpp src/monitor/monitor.hpp \
  src/monitor/query_log.cpp src/monitor/query_log.hpp src/monitor/recorder.cpp src/monitor/recorder.hpp \
  src/monitor/sampler.cpp src/monitor/sampler.hpp \
  src/store/account_store.cpp src/store/account_store.hpp src/store/booking_store.cpp src/store/booking_store.hpp \
  src/store/control_store.cpp src/store/control_store.hpp src/store/fund_store.cpp src/store/fund_store.hpp \
  src/store/habit_store.cpp src/store/habit_store.hpp src/store/ledger_store.cpp src/store/ledger_store.hpp \
  src/store/run_store.cpp src/store/run_store.hpp src/store/schema.cpp src/store/schema.hpp src/store/sqlite.cpp \
  src/store/sqlite.hpp

# The assembler builds these into the daemon.
web_files = src/dashboard/web/app.js src/dashboard/web/charts.js src/dashboard/web/cluster.js src/dashboard/web/dom.js \
  src/dashboard/web/icon.svg src/dashboard/web/index.html src/dashboard/web/jobs.js src/dashboard/web/policy.js \
  src/dashboard/web/sheet.js src/dashboard/web/style.css
EXTRA_libdaemon_a_SOURCES = $(web_files)
$(top_builddir)/src/dashboard/assets.o: $(web_files)

# Maui's command names are links to lanai, in the build folder too.
maui_commands = canceljob changeparam checkjob checknode diagnose mdiag mjobctl releasehold releaseres resetstats runjob \
  schedctl sethold setqos setres setspri showbf showconfig showhold showq showres showstart showstate showstats
own_commands = alerts backup changes check-config history parameters perfmon plan querylog report restore simulate \
  status tune wake whatif

all-local:
	@for name in $(maui_commands); do test -L $$name || $(LN_S) lanai $$name; done

install-exec-hook:
	cd "$(DESTDIR)$(bindir)" && for name in $(maui_commands); do rm -f $$name && $(LN_S) lanai $$name; done
	cd "$(DESTDIR)$(sbindir)" && rm -f maui && $(LN_S) lanaid maui

# Bash loads a command's completion from the file of its name.
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = contrib/lanai.bash

install-data-hook:
	cd "$(DESTDIR)$(completiondir)" && for name in lanaid $(maui_commands); do rm -f $$name && $(LN_S) lanai.bash $$name; done
	$(MKDIR_P) "$(DESTDIR)$(mandir)/man1" "$(DESTDIR)$(mandir)/man8"
	$(INSTALL_DATA) "$(srcdir)"/docs/man/*.1 "$(DESTDIR)$(mandir)/man1"
	$(INSTALL_DATA) "$(srcdir)"/docs/man/*.8 "$(DESTDIR)$(mandir)/man8"

# The pages that the programs write. A test fails while they are out of date.
update-docs: all
	./lanai parameters >"$(srcdir)/docs/parameters.md"
	./lanai --man >"$(srcdir)/docs/man/lanai.1"
	./lanaid --man >"$(srcdir)/docs/man/lanaid.8"
	for name in $(maui_commands); do ./$$name --man >"$(srcdir)/docs/man/$$name.1"; done
	for name in $(own_commands); do ./lanai $$name --man >"$(srcdir)/docs/man/lanai-$$name.1"; done

uninstall-hook:
	cd "$(DESTDIR)$(completiondir)" && rm -f lanaid $(maui_commands)
	for page in "$(srcdir)"/docs/man/*; do rm -f "$(DESTDIR)$(mandir)/man$${page##*.}/$${page##*/}"; done
	cd "$(DESTDIR)$(bindir)" && rm -f $(maui_commands)
	rm -f "$(DESTDIR)$(sbindir)/maui"

CLEANFILES = $(maui_commands) $(EXTRA_PROGRAMS)

dist_pkgdata_DATA = etc/adaptive.cfg etc/maui.cfg etc/lanai.service contrib/monitoring/grafana-dashboard.json \
  contrib/monitoring/prometheus-rules.yml
dist_pkgdata_SCRIPTS = contrib/example-adapter contrib/gridengine-jsv contrib/loadleveler-submit-filter
EXTRA_DIST = README.md contrib docs etc/demo tests/bench tests/fixtures tests/full tests/live tests/support tests/system

# check needs only this tree. check-full needs munged, and reads the reference folder if there is one.
# check-live needs a PBS server.
run_python_tests = LANAI_BUILD="$(abs_builddir)" PYTHONDONTWRITEBYTECODE=1 \
  python3 -m unittest discover --top-level-directory "$(abs_srcdir)/tests" --start-directory

check-local: all $(check_PROGRAMS)
	LANAI_FIXTURES="$(abs_srcdir)/tests/fixtures" ./unit-tests --gtest_brief=1
	$(run_python_tests) "$(abs_srcdir)/tests/system"

check-full: all
	$(run_python_tests) "$(abs_srcdir)/tests/full" --verbose

check-live: all
	$(run_python_tests) "$(abs_srcdir)/tests/live" --verbose

# Benchmarks, with Maui beside them if LANAI_MAUI names its program. See docs/performance.md.
bench: all pass-bench
	cd "$(abs_srcdir)/tests" && LANAI_BUILD="$(abs_builddir)" PYTHONDONTWRITEBYTECODE=1 python3 -m bench.measure

EXTRA_PROGRAMS = pass-bench
pass_bench_CPPFLAGS = $(AM_CPPFLAGS) $(BENCHMARK_CFLAGS)
pass_bench_LDADD = libdaemon.a libcore.a $(CORE_LIBS) $(DAEMON_LIBS) $(BENCHMARK_LIBS)
pass_bench_SOURCES = tests/bench/pass_bench.cpp

clean-local:
	rm -rf bench-data

print-flags:
	@echo -std=c++20 $(warnings) $(DAEMON_CFLAGS) '-DLANAI_DEFAULT_HOME="."' '-DLANAI_LIBEXEC="."' '-DPACKAGE_VERSION="0"'

.PHONY: bench check-full check-live print-flags update-docs

check_PROGRAMS = unit-tests lanai-loadleveler-stand-in libpbs-stand-in.so

lanai_loadleveler_stand_in_CPPFLAGS = $(AM_CPPFLAGS) -isystem $(srcdir)/tests/stand-ins
lanai_loadleveler_stand_in_LDADD = libcore.a $(CORE_LIBS)
lanai_loadleveler_stand_in_SOURCES = $(loadleveler_sources) tests/stand-ins/llapi.cpp tests/stand-ins/llapi.h

libpbs_stand_in_so_CXXFLAGS = $(AM_CXXFLAGS) -fPIC
libpbs_stand_in_so_LDFLAGS = -shared
libpbs_stand_in_so_SOURCES = tests/stand-ins/libpbs.cpp tests/stand-ins/relay.hpp

unit_tests_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tests $(GTEST_CFLAGS)
unit_tests_LDADD = libdaemon.a libcore.a $(CORE_LIBS) $(DAEMON_LIBS) $(GTEST_LIBS) -lrapidcheck
unit_tests_SOURCES = \
  tests/advise/advice_test.cpp \
  tests/alerts/alerter_test.cpp \
  tests/api/api_test.cpp tests/api/orders_test.cpp tests/api/transport_test.cpp \
  tests/base/base_test.cpp tests/base/line_reader_test.cpp \
  tests/config/change_test.cpp tests/config/loader_test.cpp \
  tests/daemon/statistics_file_test.cpp \
  tests/explain/outlook_test.cpp tests/explain/why_test.cpp \
  tests/history/chronicle_test.cpp tests/history/usage_test.cpp \
  tests/loop/bank_test.cpp tests/loop/complaints_test.cpp tests/loop/fault_test.cpp tests/loop/federation_test.cpp \
  tests/loop/loop_test.cpp \
  tests/metrics/metrics_test.cpp \
  tests/migrate/legacy_test.cpp \
  tests/planner/adaptive_test.cpp tests/planner/backfill_test.cpp tests/planner/nodes_test.cpp \
  tests/planner/placement_test.cpp tests/planner/policy_property_test.cpp tests/planner/preemption_test.cpp \
  tests/planner/property_test.cpp tests/planner/reservation_test.cpp tests/planner/timeline_test.cpp \
  tests/planner/workspace_test.cpp \
  tests/policy/deferral_test.cpp tests/policy/eligibility_test.cpp tests/policy/enforcement_test.cpp \
  tests/policy/fairshare_test.cpp tests/policy/limits_test.cpp tests/policy/periods_test.cpp \
  tests/policy/prediction_test.cpp tests/policy/priority_test.cpp \
  tests/rm-interfaces/task_layout_test.cpp \
  tests/rm-interfaces/child/protocol_test.cpp \
  tests/rm-interfaces/gridengine/accounting_test.cpp \
  tests/rm-interfaces/openpbs/select_reader_test.cpp \
  tests/rm-interfaces/sim/simulated_cluster_test.cpp \
  tests/rm-interfaces/torque/dis_test.cpp tests/rm-interfaces/torque/reader_test.cpp \
  tests/simulate/adaptive_replay_test.cpp tests/simulate/replay_test.cpp tests/simulate/trace_reader_test.cpp \
  tests/store/ledger_store_test.cpp \
  tests/support/api_rig.hpp tests/support/files.hpp tests/support/history_rig.hpp tests/support/property.hpp \
  tests/support/rig.cpp tests/support/rig.hpp tests/support/site.cpp tests/support/site.hpp \
  tests/support/time_zone.hpp
