// Deferral, backfill, reservations for waiting jobs, preemption and enforcement.
#include <algorithm>

#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

void read_backfill_policy(Config& config, Value& value) {
  using enum BackfillPolicy;
  if (parse_boolean(value.setting().value) == false) {
    config.backfill.policy = value.sourced(none);
    return;
  }
  if (upper(value.setting().value).starts_with("PREEMPT")) value.require_mauis_spelling(value.setting().value);
  config.backfill.policy = value.sourced(value.choice<BackfillPolicy>({{"FIRSTFIT", first_fit},
                                                                       {"BESTFIT", best_fit},
                                                                       {"GREEDY", greedy},
                                                                       {"NONE", none},
                                                                       {"BESTTIMEFIT", first_fit},
                                                                       {"LAZY", first_fit},
                                                                       {"PREEMPT", preempt},
                                                                       {"ADAPTIVE", adaptive}}));
  if (config.backfill.policy.value == greedy) value.report(Severity::note, "GREEDY works; in Maui it started nothing");
}

void read_wait_bound(Config& config, Value& value) {
  const bool is_automatic = equal_ignoring_case(value.setting().value, "AUTO");
  config.backfill.wait_bound = value.sourced(is_automatic ? std::nullopt : std::optional{value.duration(Seconds{1})});
}

void read_backfill_metric(Config& config, Value& value) {
  using enum BackfillMetric;
  config.backfill.metric = value.choice<BackfillMetric>(
      {{"PROCS", procs}, {"SECONDS", seconds}, {"PROCSECONDS", proc_seconds}, {"NODES", nodes}});
  if (config.backfill.metric == nodes) value.report(Severity::note, "NODES counts nodes; Maui counted processors");
}

void read_backfill_order(Config& config, Value& value) {
  using enum BackfillOrder;
  config.backfill.order = value.choice<BackfillOrder>({{"RANDOM", queue}, {"DURATION", duration}}, "HWDURATION");
}

Bucket& bucket(Config& config, const Value& value) {
  const auto& index = value.setting().index;
  const auto number = index.empty() || index == "ALL" || index == "DEFAULT" ? 0 : parse_integer(index);
  if (!number || *number < 0) value.refuse(Severity::warning, "has no effect: the index is a bucket's number");
  const auto place = std::ranges::lower_bound(config.buckets, *number, {}, &Bucket::number);
  if (place != config.buckets.end() && place->number == *number) return *place;
  return *config.buckets.insert(place, {.number = *number, .qos = Sourced<std::vector<Name>>{}});
}

void read_bucket_qos(Config& config, Value& value) {
  const auto names = value.names();
  const bool all = std::ranges::count(names, Name{"ALL"}) + std::ranges::count(names, Name{"[ALL]"}) > 0;
  bucket(config, value).qos = all ? std::nullopt : Maybe<std::vector<Name>>{value.sourced(names)};
}

void read_reservation_policy(Config& config, Value& value) {
  using enum ReservationPolicy;
  config.reservation_policy = value.sourced(
      value.choice<ReservationPolicy>({{"CURRENTHIGHEST", current_highest}, {"HIGHEST", highest}, {"NEVER", never}}));
}

void read_threshold(Config& config, Value& value) {
  using enum Threshold;
  config.threshold = value.sourced(value.choice<Threshold>(
      {{"NONE", none}, {"BYPASS", bypasses}, {"QUEUETIME", queue_time}, {"XFACTOR", expansion}}));
}

void read_preemption(Config& config, Value& value) {
  value.require_mauis_spelling(value.setting().value);
  config.preemption = value.sourced(value.choice<std::optional<JobAction>>({{"REQUEUE", JobAction::requeue},
                                                                            {"SUSPEND", JobAction::suspend},
                                                                            {"CHECKPOINT", JobAction::checkpoint},
                                                                            {"CANCEL", JobAction::cancel},
                                                                            {"OVERCOMMIT", std::nullopt}}));
  if (config.preemption.value) return;
  value.report(Severity::warning, "OVERCOMMIT is not applied, as PBS refuses it; nothing is preempted");
}

void read_preemption_without_rerun(Config& config, Value& value) {
  config.preemption_without_rerun = value.sourced(value.choice<JobAction>(
      {{"SUSPEND", JobAction::suspend}, {"CHECKPOINT", JobAction::checkpoint}, {"CANCEL", JobAction::cancel}}));
}

// A negative grace is an endless one. A line that Maui skipped may lengthen the grace, but not shorten it.
Sourced<Seconds> read_grace(Value& value, Seconds so_far) {
  auto grace = value.duration(Seconds{-1});
  if (grace < Seconds{0}) grace = forever;
  if (grace < so_far) value.require_mauis_spelling();
  return value.sourced(grace);
}

// MEM:EXTENDEDVIOLATION:CANCEL:00:05:00
UseLimit read_use_limit(std::string_view word, Value& value) {
  const auto [resource, after_resource] = cut(word, ":");
  UseLimit limit{
      .resource = value.choice<Name>(
          {{"PROC", resource::procs}, {"MEM", resource::memory}, {"SWAP", resource::swap}, {"DISK", resource::disk}},
          "", resource),
      .origin = value.setting().origin};
  auto rest = after_resource;
  std::string policy = "ALWAYS";
  while (!rest.empty() && !is_digit(rest.front())) {
    const auto known =
        value.keyword("ALWAYS EXTENDEDVIOLATION BLOCKEDWORKLOADONLY REQUEUE CANCEL SUSPEND", cut(rest, ":").first);
    rest = cut(rest, ":").second;
    if (known == "CANCEL" || known == "SUSPEND") {
      limit.act = known == "CANCEL" ? JobAction::cancel : JobAction::suspend;
    } else if (known != "REQUEUE") {
      policy = known;
    }
  }
  if (policy == "EXTENDEDVIOLATION" && !rest.empty()) limit.grace = value.duration_in(rest);
  limit.only_if_others_wait = policy == "BLOCKEDWORKLOADONLY";
  return limit;
}

void read_use_limits(Config& config, Value& value) {
  value.require_mauis_spelling(value.setting().value);
  auto limits = config.enforcement.use_limits;
  for (const auto& word : value.words()) {
    const auto limit = read_use_limit(word, value);
    if (limit.resource == resource::disk) {
      value.report(Severity::warning, "DISK is not applied, as PBS does not measure a job's use of it");
      continue;
    }
    if (limit.only_if_others_wait) value.report(Severity::note, "BLOCKEDWORKLOADONLY works; in Maui it never acted");
    std::erase_if(limits, [&](const UseLimit& earlier) { return earlier.resource == limit.resource; });
    limits.push_back(limit);
  }
  config.enforcement.use_limits = std::move(limits);
}

}  // namespace

void finish_preemption(Config& config) {
  const auto line = std::ranges::find_if(config.in_force, [](const Setting& each) {
    const auto words = each.attribute.ends_with("FLAGS") ? upper(each.value) : "";
    return words.find("PREEMPTOR") != std::string::npos || words.find("OWNERPREEMPT") != std::string::npos;
  });
  if (line != config.in_force.end()) config.preemptor_line = line->origin;
}

void check_predictions(const Config& config, Diagnostics& diagnostics) {
  const auto warn = [&](const ConfigLocation& origin, std::string message) {
    diagnostics.push_back(diagnose(origin, Severity::warning, std::move(message)));
  };
  if (config.backfill.wait_bound.value && !config.is_adaptive())
    warn(config.backfill.wait_bound.origin, "ADAPTIVEMAXWAIT bounds no wait but under BACKFILLPOLICY ADAPTIVE");
  if (!config.is_adaptive()) return;
  if (!config.makes_reservations())
    warn(config.reservation_policy.origin,
         "RESERVATIONPOLICY NEVER leaves a job that is past ADAPTIVEMAXWAIT without its reservation");
  if (config.priority[Component::service].weight == 0)
    warn(config.backfill.policy.origin, "with SERVICEWEIGHT 0, predictions have no weight in priority");
}

std::vector<Parameter> prediction_parameters() {
  using enum Support;
  return {
      {"", "ADAPTIVEMAXWAIT", applied, read_wait_bound,
       "The wait after which ADAPTIVE gives a job a firm reservation. AUTO, the default, follows the site's run "
       "times."},
  };
}

std::vector<Parameter> order_parameters() {
  using enum Support;
  return {
      {"", "DEFERTIME", applied, [](Config& c, Value& v) { c.deferral.time = v.sourced(v.duration()); },
       "The longest that one deferral lasts; 0 turns deferral off."},
      {"", "DEFERCOUNT", applied, [](Config& c, Value& v) { c.deferral.count = v.sourced(v.integer(0, max_count)); },
       "Deferrals allowed before a batch hold; 0 is any number."},
      {"", "DEFERSTARTCOUNT", applied, [](Config& c, Value& v) { c.deferral.start_count = v.integer(0); },
       "Failed starts in a row that defer a job."},
      {"", "BACKFILLPOLICY", applied, read_backfill_policy,
       "FIRSTFIT (also BESTTIMEFIT and LAZY), BESTFIT, GREEDY, PREEMPT, ADAPTIVE or NONE."},
      {"", "BACKFILLMETRIC", applied, read_backfill_metric,
       "What BESTFIT and GREEDY maximise: PROCS, SECONDS, PROCSECONDS or NODES."},
      {"", "BACKFILLDEPTH", applied, [](Config& c, Value& v) { c.backfill.depth = v.sourced(v.integer(0)); },
       "How many of the jobs that fit are candidates in one pass; 0 is all."},
      {"", "BACKFILLMAXSCHEDULES", applied, [](Config& c, Value& v) { c.backfill.max_schedules = v.integer(0); },
       "Combinations that GREEDY may try."},
      {"", "BFPRIORITYPOLICY", applied, read_backfill_order,
       "The order of backfill under PREEMPT: DURATION for the shortest first, or RANDOM for that of the queue."},
      {"", "BFCHUNKSIZE", applied, [](Config& c, Value& v) { c.backfill.chunk_size = v.sourced(v.integer()); },
       "Under FIRSTFIT, a job of so many processors that does not fit keeps smaller ones behind it from backfilling,"},
      {"", "BFCHUNKDURATION", applied, [](Config& c, Value& v) { c.backfill.chunk_duration = v.duration(Seconds{-1}); },
       "for so long after any job ends."},
      {.names = "RESERVATIONDEPTH",
       .read = [](Config& c, Value& v) { bucket(c, v).depth = v.sourced(v.integer(0)); },
       .text = "How many waiting jobs get a reservation. An index numbers a bucket of its own.",
       .takes_brackets = true},
      {.names = "RESERVATIONQOSLIST",
       .read = read_bucket_qos,
       .text = "The QOS whose jobs use that bucket. Bucket 0 has all the others, unless it has a list.",
       .takes_brackets = true},
      {"", "RESERVATIONPOLICY", applied, read_reservation_policy,
       "CURRENTHIGHEST reserves for whoever leads now, HIGHEST lets a job keep its reservation, NEVER makes none."},
      {"", "RESERVATIONTHRESHOLDTYPE", applied, read_threshold,
       "BYPASS, QUEUETIME (in seconds) or XFACTOR: a job gets no reservation until that is above"},
      {"", "RESERVATIONTHRESHOLDVALUE", applied, [](Config& c, Value& v) { c.threshold_value = v.integer(); }, "this."},
  };
}

std::vector<Parameter> intervention_parameters() {
  using enum Support;
  return {
      {"", "PREEMPTPOLICY", applied, read_preemption, "REQUEUE, SUSPEND, CHECKPOINT or CANCEL."},
      {.names = "NORERUNPREEMPTPOLICY",
       .read = read_preemption_without_rerun,
       .text = "Under REQUEUE, how a preemptee that is not rerunnable (`qsub -r n`, `qsub -I`) is preempted: SUSPEND, "
               "CHECKPOINT or CANCEL. Without this, such a job gets no preemptible QOS.",
       .is_new = true},
      {"", "JOBMAXOVERRUN", applied,
       [](Config& c, Value& v) { c.enforcement.overrun = read_grace(v, c.enforcement.overrun.value); },
       "How long past its walltime a job is cancelled; -1 is never."},
      {"CLASSCFG", "OVERRUN WCOVERRUN", applied,
       [](Config& c, Value& v) { credential(c, v).overrun = read_grace(v, c.enforcement.overrun.value); },
       "The same, for the class."},
      {"", "RESOURCELIMITPOLICY", applied, read_use_limits,
       "Words such as `MEM:ALWAYS:CANCEL`: PROC, MEM or SWAP; ALWAYS, EXTENDEDVIOLATION or BLOCKEDWORKLOADONLY; "
       "REQUEUE, "
       "CANCEL or SUSPEND; and for EXTENDEDVIOLATION a duration."},
      {"", "MINADMINSTIME", applied,
       [](Config& c, Value& v) { c.enforcement.least_suspension = v.duration(Seconds{-1}); },
       "The least time for which that suspends a job."},
      {"", "JOBMAXSTARTTIME", applied, [](Config& c, Value& v) { c.enforcement.max_start_time = v.duration_bound(); },
       "So long after its start, a job is cancelled if it has not got going, or once a node of it has been down for "
       "five "
       "minutes.",
       true},
  };
}

}  // namespace lanai
