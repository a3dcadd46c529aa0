#include "config/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace lanai {
namespace {

class Lister {
 public:
  explicit Lister(const Config& config) : config_{config} {}

  std::vector<ListedSetting> list() && {
    add_order();
    add_nodes();
    add_priority();
    add_daemon();
    add_monitor();
    add_written();
    return std::move(lines_);
  }

 private:
  void add(std::string_view name, std::string value) {
    places_.emplace(cut(name, "[").first, lines_.size());
    lines_.push_back({std::string{name}, std::move(value)});
  }
  void add(std::string_view name, Seconds value) { add(name, format_duration(value)); }
  void add(std::string_view name, std::int64_t value) { add(name, std::to_string(value)); }
  void add(std::string_view name, double value) { add(name, fmt::format("{}", value)); }
  void add(std::string_view name, bool value) { add(name, std::string{value ? "TRUE" : "FALSE"}); }
  // `words` are in the order of the enum.
  void add_word(std::string_view name, auto member, std::string_view words) {
    add(name, std::string{split(words).at(static_cast<std::size_t>(member))});
  }

  // The [0] is Maui's, on the parameters that it had for each partition.
  void add_order() {
    const auto& backfill = config_.backfill;
    add_word("BACKFILLPOLICY[0]", backfill.policy.value, "NONE FIRSTFIT BESTFIT GREEDY PREEMPT ADAPTIVE");
    add("ADAPTIVEMAXWAIT", backfill.wait_bound.value ? format_duration(*backfill.wait_bound.value) : "AUTO");
    add("BACKFILLDEPTH[0]", backfill.depth.value);
    add("BACKFILLMAXSCHEDULES[0]", backfill.max_schedules);
    add_word("BACKFILLMETRIC[0]", backfill.metric, "PROCS SECONDS PROCSECONDS NODES");
    add_word("BFPRIORITYPOLICY[0]", backfill.order, "RANDOM DURATION");
    add("BFCHUNKDURATION[0]", backfill.chunk_duration);
    add("BFCHUNKSIZE[0]", backfill.chunk_size.value);
    add_word("RESERVATIONPOLICY[0]", config_.reservation_policy.value, "CURRENTHIGHEST HIGHEST NEVER");
    add("RESERVATIONDEPTH[0]", config_.buckets.front().depth.value);
    add_word("RESERVATIONTHRESHOLDTYPE[0]", config_.threshold.value, "NONE BYPASS QUEUETIME XFACTOR");
    add("RESERVATIONTHRESHOLDVALUE[0]", config_.threshold_value);
    if (const auto act = config_.preemption.value)
      add_word("PREEMPTPOLICY[0]", *act, "REQUEUE SUSPEND CHECKPOINT RESUME CANCEL");
    add("MINADMINSTIME[0]", config_.enforcement.least_suspension);
    add("JOBMAXOVERRUN", config_.enforcement.overrun.value);
    add("DEFERTIME", config_.deferral.time.value);
    add("DEFERCOUNT", config_.deferral.count.value);
    add("DEFERSTARTCOUNT", config_.deferral.start_count);
  }

  void add_nodes() {
    const auto& nodes = config_.nodes;
    add("NODEALLOCATIONPOLICY[0]", std::string{node_order_words.at(static_cast<std::size_t>(nodes.order))});
    add_word("NODEACCESSPOLICY", nodes.access.value, "SHARED SINGLEUSER SINGLEJOB SINGLETASK");
    add_word("NODELOADPOLICY", nodes.load_limits_procs, "ADJUSTSTATE ADJUSTPROCS");
    add("NODEUNTRACKEDLOADFACTOR", nodes.untracked_load_factor);
    add("NODECPUOVERCOMMITFACTOR", nodes.proc_overcommit);
    add("NODEMEMOVERCOMMITFACTOR", nodes.memory_overcommit);
    add_word("NODESETPOLICY[0]", nodes.sets.rule.value.policy, "NONE ONEOF FIRSTOF ANYOF");
    add_word("NODESETPRIORITYTYPE[0]", nodes.sets.choice, "MINLOSS BESTFIT WORSTFIT BESTRESOURCE");
    add("NODESETTOLERANCE[0]", nodes.sets.tolerance);
    add("ENABLEMULTINODEJOBS[0]", nodes.multi_node_jobs.value);
    add("ENABLEMULTIREQJOBS[0]", config_.multi_part_jobs.value);
    add("USEMACHINESPEED", nodes.scale_walltime);
    add("NODEALLOCMAXPS", nodes.count_node_seconds);
    add("NODEREGEXANCHORED", config_.anchored_node_expressions);
  }

  void add_priority() {
    const auto& fairshare = config_.fairshare;
    add("FSPOLICY", fairshare.policy_word());
    add("FSINTERVAL", fairshare.interval);
    add("FSDEPTH", fairshare.depth);
    add("FSDECAY", fairshare.decay);
    add("USEMACHINESPEEDFORFS", fairshare.by_speed);
    const auto& priority = config_.priority;
    add_word("JOBPRIOACCRUALPOLICY", priority.accrual, "ALWAYS QUEUEPOLICY FULLPOLICY");
    add("ENABLENEGJOBPRIORITY[0]", priority.allow_negative);
    add("REJECTNEGPRIOJOBS[0]", priority.reject_negative.value);
    add("XFMINWCLIMIT[0]", priority.least_walltime);
    for (std::size_t place = 0; place < component_words.size(); ++place)
      add(fmt::format("{}WEIGHT[0]", component_words.at(place)), priority.components.at(place).weight);
    for (std::size_t place = 0; place < factor_words.size(); ++place)
      add(fmt::format("{}WEIGHT[0]", factor_words.at(place)), priority.factors.at(place).weight);
  }

  void add_daemon() {
    add_word("SERVERMODE", config_.mode.value, "NORMAL TEST SIMULATION PROFILE");
    add("SERVERPORT", std::int64_t{config_.server_port});
    add("ANONYMOUSQUERIES", config_.remote.anonymous_queries.value);
    add("MAXREQUESTRATE", config_.request_rate);
    add("ADMINHOSTS", join(config_.admin_hosts, " "));
    add("CLIENTTIMEOUT", config_.client_timeout);
    add("USEJOBREGEX", config_.unanchored_job_patterns);
    add("RMPOLLINTERVAL", config_.poll_interval);
    add("NODEPOLLFREQUENCY", config_.node_poll_frequency);
    add("JOBAGGREGATIONTIME", config_.aggregation_time);
    add("LOGDIR", config_.log.directory);
    add("LOGFILE", config_.log.file);
    add("LOGFILEMAXSIZE", config_.log.max_bytes);
    add("LOGFILEROLLDEPTH", config_.log.roll_depth);
    add("LOGLEVEL", config_.log.level);
    add("TOOLSDIR", config_.programs.folder);
    add("PROGRAMTIMEOUT", config_.programs.timeout);
    add("STATDIR", config_.statistics_folder);
    add("LOCKFILE", config_.lock_file);
    add("CHECKPOINTFILE", config_.checkpoint_file);
    add("CHECKPOINTEXPIRATIONTIME", config_.record_lifetime);
  }

  void add_monitor() {
    const auto& monitor = config_.monitor;
    add("SAMPLERETENTION", monitor.history.keep_samples);
    add("JOBRETENTION", monitor.history.keep_jobs);
    add("SUMMARYRETENTION", monitor.history.keep_summaries);
    add("QUEUESAMPLEINTERVAL", monitor.history.queue_interval);
    add("NODESAMPLEINTERVAL", monitor.history.node_interval);
    add("JOBSAMPLEINTERVAL", monitor.history.job_interval);
    add("ALERTINTERVAL", monitor.alerts.interval);
    add("PERFMONPERIOD", monitor.perfmon_period);
    add("MAXCONCURRENTQUERY", monitor.most_queries);
    add("JOBMETRICS", monitor.web.job_metrics);
    add("NODEMETRICS", monitor.web.node_metrics);
    add("DASHBOARDOPEN", monitor.web.is_open);
    add("DASHBOARDMINREFRESH", monitor.web.least_refresh);
    add("DASHBOARDMAXZOOM", monitor.web.widest_zoom);
    add("DASHBOARDMAXROWS", monitor.web.most_rows);
  }

  void add_written() {
    for (const auto& setting : config_.in_force) {
      const auto listed = setting.attribute.empty() && setting.is_global() ? places_.find(setting.name) : places_.end();
      if (listed != places_.end()) {
        lines_[listed->second].origin = setting.origin;
      } else {
        lines_.push_back(as_written(setting));
      }
    }
  }

  // One of Maui 3.0's limits is only a part of a modern one, and so keeps its name.
  static ListedSetting as_written(const Setting& setting) {
    if (setting.part != Setting::Part::whole) return {upper(setting.label), setting.value, setting.origin};
    const auto index = setting.index.empty() && setting.name == "RESERVATIONQOSLIST" ? "0" : setting.index;
    auto name = index.empty() ? setting.name : fmt::format("{}[{}]", setting.name, index);
    if (setting.attribute.empty()) return {std::move(name), setting.value, setting.origin};
    const auto* const quote = setting.value.find(' ') != std::string::npos ? "'" : "";
    return {std::move(name),
            fmt::format("{0}{1}={2}{3}{2}", setting.attribute,
                        setting.qualifier.empty() ? "" : "[" + setting.qualifier + "]", quote, setting.value),
            setting.origin};
  }

  const Config& config_;
  std::vector<ListedSetting> lines_;
  std::map<std::string, std::size_t, std::less<>> places_;  // of the parameters that have a default
};

}  // namespace

std::vector<ListedSetting> list_settings(const Config& config) { return Lister{config}.list(); }

}  // namespace lanai
