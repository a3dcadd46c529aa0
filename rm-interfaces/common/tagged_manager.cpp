#include "common/tagged_manager.hpp"

namespace lanai {

PollResult TaggedManager::read(bool refresh_nodes) {
  auto poll_result = inner_->read(refresh_nodes);
  const auto& cluster = *poll_result.cluster;
  auto manager_info = cluster.managers().empty() ? ManagerInfo{} : cluster.managers().front();
  if (manager_info.pool != manager_info_.pool || manager_info.reservation_records != manager_info_.reservation_records)
    tagged_jobs_.clear();
  manager_info_ = std::move(manager_info);
  update_nodes(cluster.shared_nodes());
  auto queues = cluster.queues();
  for (auto& queue : queues) queue.manager = tag_;
  Snapshot::Jobs jobs;
  decltype(tagged_jobs_) known;
  for (const auto& job : cluster.jobs()) {
    const auto earlier = tagged_jobs_.find(job);
    known.emplace(job, jobs.emplace_back(earlier != tagged_jobs_.end() ? earlier->second
                                                                       : std::make_shared<const Job>(with_tag(*job))));
  }
  tagged_jobs_ = std::move(known);
  for (auto& rm_request : poll_result.rm_requests) rm_request.job = with_tag(std::move(rm_request.job));
  poll_result.cluster = std::make_shared<const Snapshot>(tagged_nodes_, std::move(queues), std::move(jobs),
                                                         cluster.loads(), std::vector{with_tag(manager_info_)});
  return poll_result;
}

void TaggedManager::recall_ended(Instant since, PollResult& poll_result) {
  inner_->recall_ended(since, poll_result);
  for (auto& job : poll_result.ended) job = with_tag(std::move(job));
}

void TaggedManager::update_nodes(const std::shared_ptr<const NodeList>& nodes) {
  if (nodes == untagged_nodes_) return;
  untagged_nodes_ = nodes;
  std::vector<Node> copies{nodes->begin(), nodes->end()};
  for (auto& node : copies) node.manager = tag_;
  tagged_nodes_ = std::make_shared<const NodeList>(std::move(copies));
}

// Pooled resources and reservations are tagged too, because two resource managers may use the same name.
Job TaggedManager::with_tag(Job job) const {
  job.id = tagged(tag_, job.id);
  job.credentials.manager = tag_;
  for (auto& dependency : job.dependencies) dependency.job = tagged(tag_, dependency.job);
  auto& request = job.request;
  if (std::ranges::count(manager_info_.reservation_records, request.reservation.view(), &ReservationRecord::key) > 0)
    request.reservation = Name{tagged(tag_, request.reservation.view())};
  if (request.constraints->generic.empty()) return job;
  const auto tagged_if_pool = [&](Name name) {
    return manager_info_.pool.contains(name) ? Name{tagged(tag_, name.view())} : name;
  };
  Resources generic;
  for (const auto& [name, amount] : request.constraints->generic) generic.add(tagged_if_pool(name), amount);
  request.constraints.edit().generic = generic;
  if (!job.ranking->kept_while_suspended) return job;
  auto kept = job.ranking->kept_while_suspended.value_or(std::vector<Name>{});
  std::ranges::transform(kept, kept.begin(), tagged_if_pool);
  job.ranking.edit().kept_while_suspended = std::move(kept);
  return job;
}

ManagerInfo TaggedManager::with_tag(const ManagerInfo& manager_info) const {
  ManagerInfo result{
      tag_, manager_info.dialect, {}, manager_info.reservation_records, manager_info.rules, manager_info.pool_uses};
  result.admission = manager_info.admission;
  for (auto& use : result.pool_uses) use.resource = Name{tagged(tag_, use.resource.view())};
  for (const auto& [id, reason] : manager_info.foreign_jobs) result.foreign_jobs.emplace(tagged(tag_, id), reason);
  for (const auto& [name, amount] : manager_info.pool) result.pool.emplace(tagged(tag_, name.view()), amount);
  for (auto& record : result.reservation_records) {
    record.key = tagged(tag_, record.key);
    if (record.rules) record.rules->name = Name{record.key};
  }
  return result;
}

Job TaggedManager::without_tag(Job job) const {
  job.id = untagged(tag_, job.id);
  return job;
}

}  // namespace lanai
