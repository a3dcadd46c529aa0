#include "daemon/loop/cluster_view.hpp"

#include "config/name_check.hpp"
#include "explain/reports/unapplied_rules.hpp"
#include "sched/policy/chosen_qos.hpp"
#include "sched/policy/class_choice.hpp"
#include "sched/policy/observations.hpp"

namespace lanai {

void ClusterView::update_cluster() {
  cluster_ = with_chosen_classes(with_chosen_credentials(merger.whole(), context_.state()), *context_.config,
                                 context_.committer.clock());
  cluster_ = power.add_to(std::move(cluster_), *context_.config, context_.state().power, context_.committer.clock());
  unlisted_licences_ = unlisted_licences();
  cluster_ = licences.add_to(std::move(cluster_), *context_.config, unlisted_licences_, context_.committer.clock());
  cluster_->take_indexes_from(*merger.whole());
}

Resources ClusterView::unlisted_licences() const {
  const auto& config = *context_.config;
  const bool has_licences =
      !config.licence_sources.empty() || !config.nodes.licences.empty() ||
      std::ranges::any_of(cluster_->managers(), [](const auto& each) { return !each.pool.empty(); });
  return has_licences ? licences_of_unlisted_runs(*cluster_, context_.state().accounts) : Resources{};
}

void ClusterView::follow_unlisted_runs() {
  if (unlisted_licences() != unlisted_licences_) update_cluster();
}

void ClusterView::reconfigure() {
  scheduler_ = Scheduler{context_.config};
  power.reconfigure();
  if (cluster_) update_cluster();
}

void ClusterView::log_new_findings() {
  const auto& polled = *merger.whole();
  std::set<std::string> findings;
  for (const auto& rule : list_managers_rules(polled, *context_.config)) {
    if (!rule.accepted) findings.insert("not applied: " + rule.line());
  }
  for (const auto& each : check_class_names(*context_.config, polled.queues())) findings.insert(to_string(each));
  for (const auto& each : findings) {
    if (!logged_findings_.contains(each)) context_.log(LogLevel::warning, each);
  }
  logged_findings_ = std::move(findings);
}

void ClusterView::show(Plan plan, View::Effect effect) {
  if (!context_.acts() && effect != View::Effect::stopped) effect = View::Effect::assumed;
  view_ = std::make_shared<const View>(cluster_, context_.config, std::move(plan), effect, view_.get());
}

void ClusterView::refresh(Instant now) {
  if (cluster_) show_without_acting(plan(now), now);
}

void ClusterView::observe(Instant now) {
  auto observed = plan(now);
  context_.committer.try_commit(observations_of(observed, context_.state()));
  show_without_acting(std::move(observed), now);
}

void ClusterView::show_without_acting(Plan plan, Instant now) {
  show(std::move(plan), context_.state().controls.is_stopped(now) ? View::Effect::stopped : View::Effect::postponed);
}

DryRun ClusterView::dry_run(Instant now) {
  return {std::make_shared<const View>(cluster_, context_.config, plan(now)), context_.state()};
}

std::optional<Decision> find_decision(const View* view, std::string_view job_id) {
  const auto index = view != nullptr ? view->cluster().find_job(job_id) : std::nullopt;
  return index ? std::optional{view->decision(*index)} : std::nullopt;
}

}  // namespace lanai
