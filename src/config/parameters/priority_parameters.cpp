// Priority and fairshare.
#include <algorithm>

#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

// The name is one of component_words or factor_words, with WEIGHT or CAP.
void read_weighting(Config& config, Value& value) {
  const std::string_view name = value.setting().name == "SERVICEWCAP" ? "SERVICECAP" : value.setting().name.c_str();
  const bool is_cap = name.ends_with("CAP");
  const auto word = name.substr(0, name.rfind(is_cap ? "CAP" : "WEIGHT"));
  const auto place_in = [&](const auto& words) {
    return static_cast<std::size_t>(std::ranges::find(words, word) - words.begin());
  };
  auto& weighting = place_in(component_words) < component_words.size()
                        ? config.priority.components.at(place_in(component_words))
                        : config.priority.factors.at(place_in(factor_words));
  (is_cap ? weighting.cap : weighting.weight) = is_cap ? value.integer() : value.integer(-max_weight, max_weight);
  const bool was_broken = word == "TARGETQUEUETIME" || word == "CONSUMED" || word == "REMAINING" || word == "PERCENT";
  if (was_broken && !is_cap && weighting.weight != 0) value.report(Severity::note, "works; in Maui it did not");
}

void read_accrual(Config& config, Value& value) {
  using enum Accrual;
  config.priority.accrual =
      value.choice<Accrual>({{"ALWAYS", always}, {"QUEUEPOLICY", queue_policy}, {"FULLPOLICY", full_policy}});
}

void read_fairshare_policy(Config& config, Value& value) {
  using enum UsageMeasure;
  const auto text = value.word();
  auto& fairshare = config.fairshare;
  if (const auto is_on = parse_boolean(text)) {
    fairshare.measure = *is_on ? dedicated_procs : none;
  } else {
    fairshare.measure = value.choice<UsageMeasure>({{"DEDICATEDPS", dedicated_procs},
                                                    {"DEDICATEDPES", dedicated_equivalents},
                                                    {"UTILIZEDPS", utilised_procs},
                                                    {"NONE", none}},
                                                   "", cut(text, "%").first);
  }
  fairshare.relative = text.ends_with('%');
}

void read_fairshare_depth(Config& config, Value& value) {
  constexpr std::int64_t most_in_maui = 24;
  config.fairshare.depth = std::clamp<std::int64_t>(value.integer(), 1, 10'000);
  if (config.fairshare.depth <= most_in_maui) return;
  value.report(Severity::note, fmt::format("{} windows count; Maui kept {}", config.fairshare.depth, most_in_maui));
}

void read_decay(Config& config, Value& value) {
  const double decay = value.real();
  if (decay < 0) value.refuse(Severity::error, "a window cannot weigh less than nothing");
  if (decay > 1) value.report(Severity::warning, "above 1, old usage counts for more than new; 80% is written 0.8");
  config.fairshare.decay = decay;
}

void read_share_target(Config& config, Value& value) {
  const auto text = value.word();
  const auto suffix = text.empty() ? std::string_view::npos : std::string_view{"+-^%"}.find(text.back());
  const bool plain = suffix == std::string_view::npos;
  const ShareTarget target{value.real(std::string_view{text}.substr(0, text.size() - (plain ? 0 : 1))),
                           static_cast<ShareTarget::Kind>(plain ? 0 : suffix + 1)};
  credential(config, value).share_target = target.value > 0 ? Maybe<ShareTarget>{value.sourced(target)} : std::nullopt;
  if (target.is_cap() && value.setting().index == default_name.view()) {
    value.report(Severity::warning, "has no effect, as in Maui: a cap is not inherited; write a line for each name");
  }
}

}  // namespace

void finish_priorities(Config& config, Diagnostics& diagnostics) {
  for (const auto factor : {Factor::user, Factor::group, Factor::account, Factor::queue, Factor::qos}) {
    const auto word = factor_words.at(static_cast<std::size_t>(factor));
    const auto line = std::ranges::find_if(config.in_force, [&](const Setting& each) {
      return each.attribute == "PRIORITY" && each.name == fmt::format("{}CFG", word) && parse_integer(each.value) != 0;
    });
    if (line == config.in_force.end() || config.priority[factor].weight != 0) continue;
    diagnostics.push_back(diagnose(
        line->origin, Severity::warning,
        fmt::format("{}: has no effect, as in Maui, while {}WEIGHT is 0; add '{}WEIGHT 1'", line->label, word, word)));
  }
  if (config.is_adaptive() && std::ranges::count(config.in_force, "ADAPTIVEWEIGHT", &Setting::name) == 0)
    config.priority[Factor::brevity].weight = 1000;
}

std::vector<Parameter> priority_parameters() {
  using enum Support;
  return {
      {"", "CREDWEIGHT FSWEIGHT SERVICEWEIGHT TARGETWEIGHT RESWEIGHT USAGEWEIGHT", applied, read_weighting,
       "Each multiplies one component of priority; by default 1."},
      {"", "CREDCAP FSCAP SERVICEWCAP TARGETCAP RESCAP USAGECAP", applied, read_weighting,
       "Each caps a component before its weight. Here and below, 0 is no cap."},
      {"", "USERWEIGHT GROUPWEIGHT ACCOUNTWEIGHT CLASSWEIGHT QOSWEIGHT USERCAP GROUPCAP ACCOUNTCAP CLASSCAP QOSCAP",
       applied, read_weighting, "In CRED: that credential's PRIORITY."},
      {"",
       "FSUSERWEIGHT FSGROUPWEIGHT FSACCOUNTWEIGHT FSCLASSWEIGHT FSQOSWEIGHT FSUSERCAP FSGROUPCAP FSACCOUNTCAP "
       "FSCLASSCAP FSQOSCAP",
       applied, read_weighting, "In FS: that credential's target less its usage, in percentage points."},
      {"", "QUEUETIMEWEIGHT QUEUETIMECAP", applied, read_weighting,
       "In SERVICE: minutes waited. This weight is 1 by default, and those of the other factors are 0."},
      {"", "XFACTORWEIGHT XFACTORCAP", applied, read_weighting, "In SERVICE: (wait + walltime) / walltime."},
      {"", "XFMINWCLIMIT", applied, [](Config& c, Value& v) { c.priority.least_walltime = v.duration(Seconds{-1}); },
       "The least walltime by which that divides."},
      {"", "BYPASSWEIGHT BYPASSCAP", applied, read_weighting, "In SERVICE: how many jobs have overtaken it."},
      {"", "SPVIOLATIONWEIGHT SPVIOLATIONCAP", applied, read_weighting,
       "In SERVICE: 1 while it runs above a soft limit."},
      {"", "ADAPTIVEWEIGHT ADAPTIVECAP", applied, read_weighting,
       "In SERVICE: from 0 to about 50, and 1 more for each halving of the expected run time. Under BACKFILLPOLICY "
       "ADAPTIVE, this weight is 1000 by default."},
      {"", "TARGETXFACTORWEIGHT TARGETQUEUETIMEWEIGHT TARGETXFACTORCAP TARGETQUEUETIMECAP", applied, read_weighting,
       "In TARGET: 1 over the square of what is left to its QOS's XFTARGET or QTTARGET."},
      {"",
       "NODEWEIGHT PROCWEIGHT MEMWEIGHT SWAPWEIGHT DISKWEIGHT PSWEIGHT PEWEIGHT WALLTIMEWEIGHT NODECAP PROCCAP MEMCAP "
       "SWAPCAP DISKCAP PSCAP PECAP WALLTIMECAP",
       applied, read_weighting, "In RES: what the job asks for, in megabytes and seconds."},
      {"", "UPROCWEIGHT UJOBWEIGHT", applied, read_weighting,
       "In RES: the processors and jobs that its user has running."},
      {"",
       "USAGEEXECUTIONTIMEWEIGHT CONSUMEDWEIGHT REMAININGWEIGHT PERCENTWEIGHT USAGEEXECUTIONTIMECAP CONSUMEDCAP "
       "REMAININGCAP PERCENTCAP",
       applied, read_weighting,
       "In USAGE, which guards a running job from preemption: seconds run, processor-seconds had and left, and the "
       "percentage of its walltime."},
      {"USERCFG GROUPCFG ACCOUNTCFG CLASSCFG QOSCFG", "PRIORITY", applied,
       [](Config& c, Value& v) { credential(c, v).priority = v.sourced(v.integer()); },
       "Counts only with its weight. A class without one has its PBS queue's."},
      {"QOSCFG", "QTWEIGHT", applied,
       [](Config& c, Value& v) { credential(c, v).queue_time_weight = v.integer(-max_weight, max_weight); },
       "Added to QUEUETIMEWEIGHT."},
      {"QOSCFG", "XFWEIGHT", applied,
       [](Config& c, Value& v) { credential(c, v).expansion_weight = v.integer(-max_weight, max_weight); },
       "Added to XFACTORWEIGHT."},
      {"QOSCFG", "QTTARGET", applied,
       [](Config& c, Value& v) { credential(c, v).queue_time_target = v.duration(Seconds{-1}); },
       "The wait to stay under."},
      {"QOSCFG", "XFTARGET", applied, [](Config& c, Value& v) { credential(c, v).expansion_target = v.real(); },
       "The expansion factor to stay under."},
      {"", "ENABLENEGJOBPRIORITY", applied, [](Config& c, Value& v) { c.priority.allow_negative = v.boolean(); },
       "Lets priority fall below 1."},
      {"", "REJECTNEGPRIOJOBS", applied,
       [](Config& c, Value& v) { c.priority.reject_negative = v.sourced(v.boolean()); },
       "Blocks jobs of negative priority."},
      {"", "JOBPRIOACCRUALPOLICY", applied, read_accrual,
       "When waiting counts: ALWAYS, QUEUEPOLICY (not over a limit or held in PBS) or FULLPOLICY (never when "
       "blocked)."},
  };
}

std::vector<Parameter> fairshare_parameters() {
  using enum Support;
  return {
      {"", "FSPOLICY", applied, read_fairshare_policy,
       "What is charged: DEDICATEDPS, DEDICATEDPES or UTILIZEDPS. With a final `%`, the gap is a fraction of the "
       "target."},
      {"", "FSINTERVAL", applied, [](Config& c, Value& v) { c.fairshare.interval = v.duration(Seconds{1}); },
       "The length of a window."},
      {"", "FSDEPTH", applied, read_fairshare_depth, "How many windows count, with the present one."},
      {"", "FSDECAY", applied, read_decay, "What each window weighs, against the next."},
      {"", "USEMACHINESPEEDFORFS", applied, [](Config& c, Value& v) { c.fairshare.by_speed = v.boolean(); },
       "Multiplies a charge by the mean SPEED of the job's nodes."},
      {"USERCFG GROUPCFG ACCOUNTCFG CLASSCFG QOSCFG", "FSTARGET", applied, read_share_target,
       "A percentage: `25`, a floor `25+` or a ceiling `25-`. A cap, `25%` or `5000^`, blocks jobs."},
      {"CLASSCFG", "FSEXEMPT", applied,
       [](Config& c, Value& v) { credential(c, v).share_exempt = v.sourced(v.boolean()); },
       "TRUE charges nobody for the class's jobs."},
  };
}

}  // namespace lanai
