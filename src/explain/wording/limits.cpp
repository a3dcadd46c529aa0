#include "explain/wording/limits.hpp"

#include <fmt/core.h>

#include <array>

#include "base/size.hpp"
#include "base/text.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/policy/fairshare.hpp"

namespace lanai {
namespace {

std::string the_limit(const OverLimit& over) {
  return fmt::format("{}limit of {}{}", over.level == LimitLevel::soft ? "soft " : "",
                     amount_of(over.meter.measure, over.limit),
                     over.meter.scope == Scope::waiting ? " in the queue" : "");
}

std::string what_follows(const View& view, JobIndex index, const OverLimit& over) {
  const bool soft = over.level == LimitLevel::soft;
  if (soft && view.config().backfill.policy.value != BackfillPolicy::none && !view.record(index).deferral) {
    return "Above a soft limit, a job starts only on room that no other job can use.";
  }
  if (over.wanted > over.limit) return "It cannot run until it asks for less or the limit is raised.";
  if (over.meter.scope == Scope::running) return "It can start when enough of that has ended.";
  return "It is not considered, even where there is room for it, until enough of those have started or gone.";
}

}  // namespace

std::string describe_limit(const View& view, JobIndex index, const OverLimit& over) {
  const auto& measure = over.meter.measure;
  const auto subject = subject_of(over.meter);
  const auto limit = fmt::format("{} ({})", the_limit(over), cite(over.origin));
  if (over.wanted > over.limit) {
    return fmt::format("It needs {}, and {} has a {}. {}", amount_of(measure, over.wanted), subject, limit,
                       what_follows(view, index, over));
  }
  const auto& [few, count] = view.fillers(over.meter);
  const auto more = measure.what <= Quantity::nodes ? std::to_string(over.wanted) : amount_of(measure, over.wanted);
  return fmt::format(
      "With {} {} {}, {} more would exceed the {}. {}{}", amount_of(measure, over.used),
      over.meter.scope == Scope::running ? "in use by" : "waiting for", subject, more, limit,
      count > 0 ? fmt::format("It is filled by {}. ", some_jobs(view.cluster(), view.job(index), few, count)) : "",
      what_follows(view, index, over));
}

std::string name_limit(const OverLimit& over) {
  return fmt::format("over the {} for {}", the_limit(over), subject_of(over.meter));
}

std::pair<std::string_view, Amount> limit_word(const Measure& measure) {
  // In the order of Quantity.
  constexpr std::array<std::string_view, 8> words{"JOB", "PROC", "NODE", "WC", "PS", "PE", "GRES", "NODE"};
  if (measure.resource == resource::gpus) return {"GPU", 1};
  if (measure.resource == resource::memory) return {"MEM", megabyte};
  return {words.at(static_cast<std::size_t>(measure.what)),
          measure.what == Quantity::equivalents ? parts_of_equivalent : 1};
}

std::string limit_in_mauis_words(const OverLimit& over) {
  const auto& [who, other, measure, scope, manager, project] = over.meter;
  const auto words_for = [](Credential each) {
    return fmt::format("{} {}", each.kind == CredentialKind::account ? "acct" : to_string(each.kind), each.name.view());
  };
  const auto [word, unit] = limit_word(measure);
  return fmt::format("violates {} {} MAX{}{} limit of {} for {}{}  (R: {}, U: {})",
                     scope == Scope::running ? "active" : "idle", over.level == LimitLevel::soft ? "SOFT" : "HARD",
                     scope == Scope::running ? "" : "I", word, over.limit / unit,
                     project.empty() ? words_for(who) : "project " + project.str(),
                     other == whole_system ? "" : " " + words_for(other), over.wanted / unit, over.used / unit);
}

std::string describe_cap(const OverShare& over) {
  const auto subject = subject_of(over.who);
  if (over.in_percent) {
    return fmt::format(
        "Fairshare caps {} at {}% of all usage ({}), and it has had {:.1f}%. The job can start when that has aged, or "
        "others have used more.",
        subject, over.cap, cite(over.origin), over.used);
  }
  const double wanted = over.with_job - over.used;
  return fmt::format(
      "Fairshare caps the usage of {} at {} ({}). It has had {:.0f}, and this job asks for {:.0f} more. {}", subject,
      over.cap, cite(over.origin), over.used, wanted,
      wanted > over.cap ? "It cannot run until it asks for less or the cap is raised."
                        : "It can start when enough of that has aged.");
}

std::string describe_shares(const View& view, JobIndex index) {
  std::vector<std::string> parts;
  if (view.plan().shares.empty()) return "";
  const auto granted = view.granted(index);
  for (const auto& standing : view.plan().shares) {
    if (standing.gap == 0 || !granted.include(standing.who)) continue;
    const auto factor = static_cast<Factor>(static_cast<int>(Factor::user_share) + static_cast<int>(standing.who.kind));
    const auto* target = share_target(view.config(), standing.who);
    if (view.config().priority[factor].weight == 0 || target == nullptr) continue;
    parts.push_back(fmt::format("{} has had {:.1f}% against a target of {}% ({})", subject_of(standing.who),
                                standing.percent, target->value.value, cite(target->origin)));
  }
  std::ranges::sort(parts, std::greater{});
  return parts.empty() ? "" : fmt::format("Fairshare bears on its priority: {}.", join(parts, "; "));
}

}  // namespace lanai
