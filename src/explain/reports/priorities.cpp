#include "explain/reports/priorities.hpp"

#include "base/contains.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "explain/job_status.hpp"
#include "explain/wording/phrases.hpp"

namespace lanai {
namespace {

std::string word_for(Factor factor) { return std::string{info_on(factor).word}; }
std::string word_for(Component part) { return std::string{keyword_for(component_keywords, part)}; }

using Factors = std::vector<std::pair<Factor, double>>;

std::vector<PriorityComponent> components_in(const Factors& factors, const PriorityConfig& config) {
  std::vector<PriorityComponent> components;
  for (const auto& [factor, value] : factors) {
    const auto component = component_of(factor);
    if (components.empty() || components.back().name != word_for(component))
      components.push_back({word_for(component), config[component].weight});
    components.back().factors.emplace_back(word_for(factor), config[factor].weight);
  }
  return components;
}

JobPriority priority_of(const View& view, JobIndex index, const Factors& factors) {
  JobPriority job{printable(view.job(index).id), view.decision(index).priority,
                  list_of(job_status_of(view, index)) == List::blocked};
  if (const auto& set = view.record(index).system_priority) {
    job.system_priority = set->value;
    job.relative = set->relative;
  }
  if (!view.plan().ranks.empty()) job.preemption_level = view.plan().ranks[index].level;
  std::map<Component, double> sums;
  for (const auto& [factor, value] : factors) {
    job.factors.emplace_back(word_for(factor), value);
    sums[component_of(factor)] += value;
  }
  for (const auto& [component, sum] : sums)
    job.components.emplace_back(word_for(component), view.config().priority[component].applied_to(sum));
  return job;
}

FormulaValue value_by_terms(JobFormula& formula, Named<JobFormula>& terms, const JobFigures& figures) {
  FormulaValue result{printable(cite(formula.origin())), formula.value_for(figures)};
  for (auto& [text, term] : terms) result.terms.push_back({text, term.value_for(figures)});
  return result;
}

}  // namespace

PriorityReport report_priorities(const View& view, const FairshareUsage& usage, Name partition) {
  using enum TimedAllocation::Kind;
  const auto& plan = view.plan();
  PlanReplay replay{view.cluster(), view.config(), view.inventory(), plan, {.without = {starting, reserved, resuming}}};
  for (const auto index : plan.queue) replay.policy_of(index);
  replay.charge_usage();
  replay.policies.shares.refresh(usage, plan.now);
  PriorityReport report;
  std::map<const JobFormula*, Named<JobFormula>> terms;
  for (const auto index : plan.queue) {
    const auto& job = view.job(index);
    if (view.start(index) != nullptr) continue;
    if (!partition.empty() && !contains(usable_partitions(job.request, replay.access_of(index)), partition)) continue;
    const auto& policy = replay.policy_of(index);
    if (auto* formula = policy.order.formula) {
      if (!terms.contains(formula)) terms.emplace(formula, formula->terms());
      const auto figures = replay.policies.figures_of(job, policy, view.decision(index).eligible_time, plan.now);
      report.jobs.emplace_back(priority_of(view, index, {})).formula =
          value_by_terms(*formula, terms.at(formula), figures);
      continue;
    }
    const bool has_shape = job.state == JobState::queued && job.unreadable.empty();
    const Demand demand{&job.request, has_shape ? replay.shape_of(index).procs : job.procs(), policy.walltime_of(job)};
    const auto factors = replay.policies.priorities.factors_of(
        {policy.priority, policy.limits, demand, view.decision(index).eligible_time, std::nullopt, &view.record(index),
         view.decision(index).predicted_run, &plan.adaptive});
    if (report.components.empty()) report.components = components_in(factors, view.config().priority);
    report.jobs.push_back(priority_of(view, index, factors));
  }
  return report;
}

}  // namespace lanai
