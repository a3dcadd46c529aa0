// The parameters for backfill, and for the reservations that waiting jobs get.
#include <algorithm>

#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

constexpr auto backfill_policies = [] {
  using enum BackfillPolicy;
  return std::to_array<Keyword<BackfillPolicy>>({{"FIRSTFIT", first_fit},
                                                 {"BESTFIT", best_fit},
                                                 {"GREEDY", greedy},
                                                 {"NONE", none},
                                                 {"BESTTIMEFIT", first_fit},
                                                 {"LAZY", first_fit},
                                                 {"PREEMPT", preempt},
                                                 {"ADAPTIVE", adaptive}});
}();
constexpr auto backfill_metrics = std::to_array<Keyword<BackfillMetric>>({{"PROCS", BackfillMetric::procs},
                                                                          {"SECONDS", BackfillMetric::seconds},
                                                                          {"PROCSECONDS", BackfillMetric::proc_seconds},
                                                                          {"NODES", BackfillMetric::nodes}});
constexpr auto backfill_orders =
    std::to_array<Keyword<BackfillOrder>>({{"RANDOM", BackfillOrder::queue}, {"DURATION", BackfillOrder::duration}});
constexpr auto reservation_policies =
    std::to_array<Keyword<ReservationPolicy>>({{"CURRENTHIGHEST", ReservationPolicy::current_highest},
                                               {"HIGHEST", ReservationPolicy::highest},
                                               {"NEVER", ReservationPolicy::never}});
constexpr auto thresholds =
    std::to_array<Keyword<ReservationThreshold>>({{"NONE", ReservationThreshold::none},
                                                  {"BYPASS", ReservationThreshold::bypasses},
                                                  {"QUEUETIME", ReservationThreshold::queue_time},
                                                  {"XFACTOR", ReservationThreshold::expansion}});

void read_backfill_policy(Config& config, Value& value) {
  using enum BackfillPolicy;
  if (parse_boolean(value.setting().value) == false) {
    config.backfill.policy = value.sourced(none);
    return;
  }
  if (upper(value.setting().value).starts_with("PREEMPT")) value.require_mauis_spelling(value.setting().value);
  config.backfill.policy = value.sourced(value.choice(backfill_policies));
  if (config.backfill.policy.value == greedy) value.report(Severity::note, "GREEDY works; in Maui it started nothing");
}

void read_wait_bound(Config& config, Value& value) {
  const bool is_automatic = equal_ignoring_case(value.setting().value, "AUTO");
  config.backfill.wait_bound = value.sourced(is_automatic ? std::nullopt : std::optional{value.duration(Seconds{1})});
}

void read_backfill_metric(Config& config, Value& value) {
  config.backfill.metric = value.choice(backfill_metrics);
  if (config.backfill.metric == BackfillMetric::nodes)
    value.report(Severity::note, "NODES counts nodes; Maui counted processors");
}

// The bucket that the setting's index numbers, which is created if need be.
ReservationBucket& bucket(Config& config, const Value& value) {
  const auto& index = value.setting().index;
  const auto number = index.empty() || index == "ALL" || index == "DEFAULT" ? 0 : parse_integer(index);
  if (!number || *number < 0) value.refuse(Severity::warning, "has no effect: the index is a bucket's number");
  const auto position = std::ranges::lower_bound(config.buckets, *number, {}, &ReservationBucket::number);
  if (position != config.buckets.end() && position->number == *number) return *position;
  return *config.buckets.insert(position, {.number = *number, .qos = Sourced<std::vector<Name>>{}});
}

void read_bucket_qos(Config& config, Value& value) {
  const auto names = value.names();
  const bool all = std::ranges::count(names, Name{"ALL"}) + std::ranges::count(names, Name{"[ALL]"}) > 0;
  bucket(config, value).qos = all ? std::nullopt : Maybe<std::vector<Name>>{value.sourced(names)};
}

}  // namespace

void check_predictions(const Config& config, Diagnostics& diagnostics) {
  const auto warn = [&](const ConfigLocation& origin, std::string message) {
    diagnostics.push_back(diagnose(origin, Severity::warning, std::move(message)));
  };
  if (config.backfill.wait_bound.value && !config.is_adaptive())
    warn(config.backfill.wait_bound.origin, "ADAPTIVEMAXWAIT has no effect without BACKFILLPOLICY ADAPTIVE");
  if (!config.is_adaptive()) return;
  if (!config.makes_reservations())
    warn(config.reservation_policy.origin,
         "RESERVATIONPOLICY NEVER leaves a job that is past ADAPTIVEMAXWAIT without its reservation");
  if (config.priority[Component::service].weight == 0)
    warn(config.backfill.policy.origin, "with SERVICEWEIGHT 0, predictions have no weight in priority");
}

std::vector<Parameter> backfill_parameters() {
  using enum Trait;
  return {
      plain_row("BACKFILLPOLICY", read_backfill_policy,
                "How jobs are chosen to start ahead of their turn, where that delays no reservation: FIRSTFIT "
                "(also written BESTTIMEFIT or LAZY), BESTFIT, GREEDY, PREEMPT, ADAPTIVE, or NONE for no "
                "backfill.")
          .shown_with_index([](const Config& c) { return keyword_for(backfill_policies, c.backfill.policy.value); }),
      plain_row("ADAPTIVEMAXWAIT", read_wait_bound,
                "Under `BACKFILLPOLICY ADAPTIVE`, the wait after which a job goes first and gets a firm "
                "reservation. AUTO derives it from the site's run times and backlog.")
          .shown([](const Config& c) {
            return c.backfill.wait_bound.value ? format_duration(*c.backfill.wait_bound.value) : "AUTO";
          })
          .with({lanai_only}),
      plain_row(
          "BACKFILLDEPTH", [](Config& c, Value& v) { c.backfill.depth = v.sourced(v.integer(0)); },
          "How many of the jobs that fit are considered for backfill in one pass; 0 for all.")
          .shown_with_index([](const Config& c) { return c.backfill.depth; }),
      plain_row(
          "BACKFILLMAXSCHEDULES", [](Config& c, Value& v) { c.backfill.max_schedules = v.integer(0); },
          "How many combinations of jobs `BACKFILLPOLICY GREEDY` may try.")
          .shown_with_index([](const Config& c) { return c.backfill.max_schedules; }),
      plain_row("BACKFILLMETRIC", read_backfill_metric,
                "What the backfill policies BESTFIT and GREEDY maximise: PROCS, SECONDS, PROCSECONDS or NODES.")
          .shown_with_index([](const Config& c) { return keyword_for(backfill_metrics, c.backfill.metric); }),
      plain_row(
          "BFPRIORITYPOLICY", [](Config& c, Value& v) { c.backfill.order = v.choice(backfill_orders, "HWDURATION"); },
          "The order in which jobs backfill under `BACKFILLPOLICY PREEMPT`: DURATION for the shortest "
          "first, or RANDOM for the order of the queue.")
          .shown_with_index([](const Config& c) { return keyword_for(backfill_orders, c.backfill.order); }),
      plain_row(
          "BFCHUNKDURATION", [](Config& c, Value& v) { c.backfill.chunk_duration = v.duration(Seconds{-1}); },
          "For how long after any job ends BFCHUNKSIZE holds back small jobs.")
          .shown_with_index([](const Config& c) { return c.backfill.chunk_duration; }),
      plain_row(
          "BFCHUNKSIZE", [](Config& c, Value& v) { c.backfill.chunk_size = v.sourced(v.integer()); },
          "Under `BACKFILLPOLICY FIRSTFIT`, a job of at least this many processors that does not fit "
          "stops smaller jobs behind it from backfilling, for BFCHUNKDURATION after any job ends.")
          .shown_with_index([](const Config& c) { return c.backfill.chunk_size; }),
      plain_row(
          "RESERVATIONPOLICY",
          [](Config& c, Value& v) { c.reservation_policy = v.sourced(v.choice(reservation_policies)); },
          "Which waiting jobs have reservations. CURRENTHIGHEST gives them to the jobs that lead the "
          "queue in each pass, HIGHEST lets a job keep its reservation until it starts, and NEVER makes "
          "none.")
          .shown_with_index(
              [](const Config& c) { return keyword_for(reservation_policies, c.reservation_policy.value); }),
      plain_row(
          "RESERVATIONDEPTH", [](Config& c, Value& v) { bucket(c, v).depth = v.sourced(v.integer(0)); },
          "How many waiting jobs get a reservation. `RESERVATIONDEPTH[n]` sets a separate number, called "
          "a bucket, for the QOS in `RESERVATIONQOSLIST[n]`.")
          .shown_with_index([](const Config& c) { return c.buckets.front().depth; })
          .with({takes_brackets}),
      plain_row("RESERVATIONQOSLIST", read_bucket_qos,
                "With `[n]`, the QOS whose jobs count against `RESERVATIONDEPTH[n]`. Index 0 covers all other "
                "QOS, unless it is given a list too.")
          .with({takes_brackets}),
      plain_row(
          "RESERVATIONTHRESHOLDTYPE", [](Config& c, Value& v) { c.threshold = v.sourced(v.choice(thresholds)); },
          "A waiting job gets no reservation until this measure of it exceeds RESERVATIONTHRESHOLDVALUE: "
          "BYPASS (times overtaken), QUEUETIME (in seconds), XFACTOR, or NONE.")
          .shown_with_index([](const Config& c) { return keyword_for(thresholds, c.threshold.value); }),
      plain_row(
          "RESERVATIONTHRESHOLDVALUE", [](Config& c, Value& v) { c.threshold_value = v.integer(); },
          "The value that a job's RESERVATIONTHRESHOLDTYPE must exceed before the job gets a reservation.")
          .shown_with_index([](const Config& c) { return c.threshold_value; }),
  };
}

}  // namespace lanai
