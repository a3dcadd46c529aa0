// The parameters for job priority and for fairshare.
#include <algorithm>

#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

// The weighting of the component or factor whose word, such as QUEUETIME, this is. `priority` may be const.
auto& weighting_named(auto& priority, std::string_view word) {
  if (const auto component = meaning_of(component_keywords, word)) return priority[*component];
  const auto* const info = std::ranges::find(factor_table, word, &FactorInfo::word);
  if (info == factor_table.end()) throw Error{"{} is neither a component nor a factor of priority", word};
  return priority[info->factor];
}

// Reads a parameter whose name is a component's or a factor's word, followed by WEIGHT or CAP.
void read_weighting(Config& config, Value& value) {
  const std::string_view name = value.setting().name == "SERVICEWCAP" ? "SERVICECAP" : value.setting().name.c_str();
  const bool is_cap = name.ends_with("CAP");
  const auto word = name.substr(0, name.rfind(is_cap ? "CAP" : "WEIGHT"));
  auto& weighting = weighting_named(config.priority, word);
  (is_cap ? weighting.cap : weighting.weight) = is_cap ? value.integer() : value.integer(-max_weight, max_weight);
  const bool was_broken = word == "TARGETQUEUETIME" || word == "CONSUMED" || word == "REMAINING" || word == "PERCENT";
  if (was_broken && !is_cap && weighting.weight != 0) value.report(Severity::note, "works; in Maui it did not");
}

// Weights are always listed, and caps only where they are set.
std::optional<std::string> show_weight(const Config& config, std::string_view name) {
  if (!name.ends_with("WEIGHT")) return std::nullopt;
  return std::to_string(weighting_named(config.priority, name.substr(0, name.rfind("WEIGHT"))).weight);
}

constexpr auto accruals = std::to_array<Keyword<Accrual>>(
    {{"ALWAYS", Accrual::always}, {"QUEUEPOLICY", Accrual::queue_policy}, {"FULLPOLICY", Accrual::full_policy}});

void read_fairshare_policy(Config& config, Value& value) {
  using enum UsageMeasure;
  auto text = value.word();
  if (text == "[NONE]") text = "NONE";  // as showconfig prints it, and as sites then write it
  auto& fairshare = config.fairshare;
  if (const auto is_on = parse_boolean(text)) {
    fairshare.measure = *is_on ? dedicated_procs : none;
  } else {
    fairshare.measure = value.choice(usage_measures, "", cut(text, "%").first);
  }
  fairshare.relative = text.ends_with('%');
}

void read_fairshare_depth(Config& config, Value& value) {
  constexpr std::int64_t max_in_maui = 24;
  config.fairshare.depth = std::clamp<std::int64_t>(value.integer(), 1, 10'000);
  if (config.fairshare.depth <= max_in_maui) return;
  value.report(Severity::note, fmt::format("{} windows count; Maui kept {}", config.fairshare.depth, max_in_maui));
}

void read_decay(Config& config, Value& value) {
  const double decay = value.real();
  if (decay < 0) value.refuse(Severity::error, "the decay cannot be negative");
  if (decay > 1) value.report(Severity::warning, "above 1, old usage counts for more than new; 80% is written 0.8");
  config.fairshare.decay = decay;
}

double read_charge(Value& value) {
  const double charge = value.real();
  if (charge < 0 || charge > max_count) value.refuse(Severity::error, "the charge must be from 0 to 10^9");
  return charge;
}

void read_user_group(Config& config, Value& value) {
  credential(config, value).group = value.sourced(Name{value.word()});
  config.has_user_groups = true;
}

void read_share_target(Config& config, Value& value) {
  using enum ShareTarget::Kind;
  constexpr auto suffixes =
      std::to_array<Keyword<ShareTarget::Kind>>({{"+", floor}, {"-", ceiling}, {"^", cap}, {"%", percent_cap}});
  const auto text = value.word();
  const auto kind = text.empty() ? std::nullopt : meaning_of(suffixes, text.substr(text.size() - 1));
  const ShareTarget share{value.real(std::string_view{text}.substr(0, text.size() - (kind ? 1 : 0))),
                          kind.value_or(target)};
  credential(config, value).share_target = share.value > 0 ? Maybe<ShareTarget>{value.sourced(share)} : std::nullopt;
  if (share.is_cap() && value.setting().index == default_name.view()) {
    value.report(Severity::warning, "has no effect, as in Maui: a cap is not inherited; write a line for each name");
  }
}

}  // namespace

void finish_priorities(Config& config, Diagnostics& diagnostics) {
  for (const auto factor : {Factor::user, Factor::group, Factor::account, Factor::queue, Factor::qos}) {
    const auto word = info_on(factor).word;
    const auto line = std::ranges::find_if(config.in_force, [&](const Setting& each) {
      return each.attribute == "PRIORITY" && each.name == fmt::format("{}CFG", word) && parse_integer(each.value) != 0;
    });
    if (line == config.in_force.end() || config.priority[factor].weight != 0) continue;
    diagnostics.push_back(diagnose(
        line->origin, Severity::warning,
        fmt::format("{}: has no effect, as in Maui, while {}WEIGHT is 0; add '{}WEIGHT 1'", line->label, word, word)));
  }
  if (config.is_adaptive() && line_that_sets(config, "ADAPTIVEWEIGHT") == nullptr)
    config.priority[Factor::brevity].weight = 1000;
}

std::vector<Parameter> priority_parameters() {
  const auto weights = [](std::string_view names, std::string_view text) {
    return Parameter{
        .names = names, .read = read_weighting, .text = text, .show = show_weight, .traits = {Trait::shown_with_index}};
  };
  return {
      plain_row(
          "JOBPRIOACCRUALPOLICY", [](Config& c, Value& v) { c.priority.accrual = v.choice(accruals); },
          "Which of a job's waiting time counts for its priority: all of it (ALWAYS), all but the time "
          "over a limit or held by the resource manager (QUEUEPOLICY), or only the time in which nothing "
          "blocked it (FULLPOLICY).")
          .shown([](const Config& c) { return keyword_for(accruals, c.priority.accrual); }),
      plain_row(
          "ENABLENEGJOBPRIORITY", [](Config& c, Value& v) { c.priority.allow_negative = v.boolean(); },
          "TRUE lets a job's priority fall below 1.")
          .shown_with_index([](const Config& c) { return c.priority.allow_negative; }),
      plain_row(
          "REJECTNEGPRIOJOBS", [](Config& c, Value& v) { c.priority.reject_negative = v.sourced(v.boolean()); },
          "TRUE blocks jobs whose priority is negative.")
          .shown_with_index([](const Config& c) { return c.priority.reject_negative; }),
      plain_row(
          "XFMINWCLIMIT", [](Config& c, Value& v) { c.priority.min_walltime = v.duration(Seconds{-1}); },
          "The smallest divisor in the expansion factor, which is (wait + walltime) / max(walltime, "
          "XFMINWCLIMIT).")
          .shown_with_index([](const Config& c) { return c.priority.min_walltime; }),
      weights("CREDWEIGHT FSWEIGHT SERVICEWEIGHT TARGETWEIGHT RESWEIGHT USAGEWEIGHT",
              "The weights of the six components of priority; by default 1. A job's priority is the weighted "
              "sum of the components, and a component is the weighted sum of its factors. A factor's weight "
              "is 0 by default, unless its row says otherwise."),
      weights("CREDCAP FSCAP SERVICEWCAP TARGETCAP RESCAP USAGECAP",
              "Each is an upper bound on one component of priority, before it is weighted. A factor's CAP "
              "does the same for that factor. 0 is no cap."),
      weights("USERWEIGHT GROUPWEIGHT ACCOUNTWEIGHT CLASSWEIGHT QOSWEIGHT USERCAP GROUPCAP ACCOUNTCAP "
              "CLASSCAP QOSCAP",
              "The priority factors in CRED: the PRIORITY of the job's user, group, account, class and QOS."),
      weights("FSUSERWEIGHT FSGROUPWEIGHT FSACCOUNTWEIGHT FSCLASSWEIGHT FSQOSWEIGHT FSUSERCAP FSGROUPCAP "
              "FSACCOUNTCAP FSCLASSCAP FSQOSCAP",
              "The priority factors in FS: for each of the job's credentials, its FSTARGET minus its share of "
              "the usage, in percentage points."),
      weights("FSTREEWEIGHT FSTREECAP",
              "A priority factor in FS: the rank of the job's user in the share tree, from 100 for the first down to "
              "nearly 0 for the last. If there is a tree, its weight is 1000 by default."),
      weights("QUEUETIMEWEIGHT QUEUETIMECAP",
              "A priority factor in SERVICE: the minutes that the job has waited. Its weight is 1 by default."),
      weights("XFACTORWEIGHT XFACTORCAP",
              "A priority factor in SERVICE: the job's expansion factor, (wait + walltime) / walltime."),
      weights("BYPASSWEIGHT BYPASSCAP", "A priority factor in SERVICE: how many jobs have overtaken the job."),
      weights("SPVIOLATIONWEIGHT SPVIOLATIONCAP",
              "A priority factor in SERVICE: 1 while the job runs above a soft limit, and otherwise 0."),
      weights("ADAPTIVEWEIGHT ADAPTIVECAP",
              "A priority factor in SERVICE that favours jobs that are likely to be short, and wide jobs: from 0 to "
              "about 50, and up to 1 higher for "
              "each halving of the job's predicted run time. Under `BACKFILLPOLICY ADAPTIVE`, its weight is "
              "1000 by default."),
      weights("TARGETXFACTORWEIGHT TARGETQUEUETIMEWEIGHT TARGETXFACTORCAP TARGETQUEUETIMECAP",
              "The priority factors in TARGET: 1 / (target - value)^2, where the target is the XFTARGET or "
              "QTTARGET of the job's QOS, and the value is the job's expansion factor or wait."),
      weights("NODEWEIGHT PROCWEIGHT MEMWEIGHT SWAPWEIGHT DISKWEIGHT PSWEIGHT PEWEIGHT WALLTIMEWEIGHT NODECAP "
              "PROCCAP MEMCAP SWAPCAP DISKCAP PSCAP PECAP WALLTIMECAP",
              "Priority factors in RES, from what the job requests: nodes, processors, megabytes of memory, "
              "swap and disk, processor-seconds, processor equivalents, and seconds of walltime."),
      weights("UPROCWEIGHT UJOBWEIGHT",
              "Priority factors in RES: the processors and the jobs that the job's user has running."),
      weights("USAGEEXECUTIONTIMEWEIGHT CONSUMEDWEIGHT REMAININGWEIGHT PERCENTWEIGHT USAGEEXECUTIONTIMECAP "
              "CONSUMEDCAP REMAININGCAP PERCENTCAP",
              "The priority factors in USAGE, which protect a running job from preemption: its seconds run, "
              "processor-seconds consumed, processor-seconds remaining, and the percentage of its walltime "
              "that it has used."),
      attribute_row(
          "USERCFG GROUPCFG ACCOUNTCFG CLASSCFG QOSCFG", "PRIORITY",
          [](Config& c, Value& v) { credential(c, v).priority = v.sourced(v.integer()); },
          "The credential's contribution to its jobs' priority. It counts only if USERWEIGHT, GROUPWEIGHT "
          "or the like is set. A class without one takes its queue's priority from the resource manager."),
      attribute_row(
          "QOSCFG", "QTWEIGHT",
          [](Config& c, Value& v) { credential(c, v).queue_time_weight = v.integer(-max_weight, max_weight); },
          "Added to QUEUETIMEWEIGHT for the QOS's jobs."),
      attribute_row(
          "QOSCFG", "XFWEIGHT",
          [](Config& c, Value& v) { credential(c, v).expansion_weight = v.integer(-max_weight, max_weight); },
          "Added to XFACTORWEIGHT for the QOS's jobs."),
      attribute_row(
          "QOSCFG", "QTTARGET",
          [](Config& c, Value& v) { credential(c, v).queue_time_target = v.duration(Seconds{-1}); },
          "The wait that the QOS's jobs should stay under. With TARGETQUEUETIMEWEIGHT, their priority "
          "rises steeply as they near it."),
      attribute_row(
          "QOSCFG", "XFTARGET", [](Config& c, Value& v) { credential(c, v).expansion_target = v.real(); },
          "The expansion factor that the QOS's jobs should stay under. With TARGETXFACTORWEIGHT, their "
          "priority rises steeply as they near it."),
  };
}

std::vector<Parameter> fairshare_parameters() {
  return {
      plain_row("FSPOLICY", read_fairshare_policy,
                "The usage that fairshare counts: allocated processor-seconds (DEDICATEDPS), allocated "
                "processor-equivalent-seconds (DEDICATEDPES) or measured CPU time (UTILIZEDPS). NONE turns "
                "fairshare off. With a final `%`, the FS factors are 1 - share / target instead of target - "
                "share.")
          .shown([](const Config& c) { return c.fairshare.policy_word(); }),
      plain_row(
          "FSINTERVAL", [](Config& c, Value& v) { c.fairshare.interval = v.duration(Seconds{1}); },
          "The length of each window of time in which fairshare usage is summed.")
          .shown([](const Config& c) { return c.fairshare.interval; }),
      plain_row("FSDEPTH", read_fairshare_depth, "How many fairshare windows count, including the current one.")
          .shown([](const Config& c) { return c.fairshare.depth; }),
      plain_row("FSDECAY", read_decay, "The weight of each fairshare window relative to the next newer one.")
          .shown([](const Config& c) { return c.fairshare.decay; }),
      plain_row(
          "USEMACHINESPEEDFORFS", [](Config& c, Value& v) { c.fairshare.by_speed = v.boolean(); },
          "TRUE multiplies a job's fairshare usage by the mean SPEED of its nodes.")
          .shown([](const Config& c) { return c.fairshare.by_speed; }),
      plain_row(
          "FSMEMCHARGE", [](Config& c, Value& v) { c.fairshare.gigabyte_charge = read_charge(v); },
          "The processors that each gigabyte of a job's requested memory adds to its fairshare usage; by default 0.")
          .with({Trait::lanai_only}),
      plain_row(
          "FSGPUCHARGE", [](Config& c, Value& v) { c.fairshare.gpu_charge = read_charge(v); },
          "The processors that each of a job's GPUs adds to its fairshare usage; by default 0.")
          .with({Trait::lanai_only}),
      plain_row(
          "FSSECONDARYGROUPS", [](Config& /*unused*/, Value& v) { v.boolean(); },
          "TRUE gives each user an FSGROUP: the first group in maui.cfg that has an FSTARGET and lists the user as a "
          "member. The daemon looks the members up again every five minutes.")
          .with({Trait::file_only}),
      attribute_row("USERCFG", "FSGROUP", read_user_group,
                    "The group under which the user's jobs are scheduled and charged, in place of their own.")
          .with({Trait::lanai_only, Trait::sensitive}),
      attribute_row("USERCFG GROUPCFG ACCOUNTCFG CLASSCFG QOSCFG", "FSTARGET", read_share_target,
                    "The credential's intended percentage of the usage. `25` moves its jobs' priority up or down, "
                    "`25+` only up, and `25-` only down. A cap blocks its jobs instead: above a percentage with "
                    "`25%`, or above an amount of usage with `5000^`."),
      attribute_row(
          "CLASSCFG", "FSEXEMPT", [](Config& c, Value& v) { credential(c, v).share_exempt = v.sourced(v.boolean()); },
          "TRUE leaves the class's jobs out of all fairshare usage."),
  };
}

}  // namespace lanai
