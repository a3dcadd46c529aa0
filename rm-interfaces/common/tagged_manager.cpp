#include "common/tagged_manager.hpp"

namespace lanai {

PollResult TaggedManager::read(bool nodes_too) {
  auto reading = inner_->read(nodes_too);
  const auto& cluster = *reading.cluster;
  auto management = cluster.managers().empty() ? ManagerInfo{} : cluster.managers().front();
  if (management.pool != management_.pool || management.reservation_records != management_.reservation_records)
    jobs_.clear();
  management_ = std::move(management);
  follow_nodes(cluster.shared_nodes());
  auto queues = cluster.queues();
  for (auto& queue : queues) queue.manager = tag_;
  Snapshot::Jobs jobs;
  decltype(jobs_) known;
  for (const auto& job : cluster.jobs()) {
    const auto earlier = jobs_.find(job);
    known.emplace(
        job, jobs.emplace_back(earlier != jobs_.end() ? earlier->second : std::make_shared<const Job>(marked(*job))));
  }
  jobs_ = std::move(known);
  for (auto& rm_request : reading.rm_requests) rm_request.job = marked(std::move(rm_request.job));
  reading.cluster = std::make_shared<const Snapshot>(nodes_, std::move(queues), std::move(jobs), cluster.loads(),
                                                     std::vector{marked(management_)});
  return reading;
}

void TaggedManager::recall_ended(Instant since, PollResult& reading) {
  inner_->recall_ended(since, reading);
  for (auto& job : reading.ended) job = marked(std::move(job));
}

void TaggedManager::follow_nodes(const std::shared_ptr<const NodeList>& nodes) {
  if (nodes == own_nodes_) return;
  own_nodes_ = nodes;
  std::vector<Node> copies{nodes->begin(), nodes->end()};
  for (auto& node : copies) node.manager = tag_;
  nodes_ = std::make_shared<const NodeList>(std::move(copies));
}

// Pooled resources and reservations are tagged too, because two resource managers may use the same name.
Job TaggedManager::marked(Job job) const {
  job.id = tagged(tag_, job.id);
  job.credentials.manager = tag_;
  for (auto& dependency : job.dependencies) dependency.job = tagged(tag_, dependency.job);
  auto& request = job.request;
  if (std::ranges::count(management_.reservation_records, request.reservation.view(), &ReservationRecord::key) > 0)
    request.reservation = Name{tagged(tag_, request.reservation.view())};
  if (request.constraints->generic.empty()) return job;
  Resources generic;
  for (const auto& [name, amount] : request.constraints->generic)
    generic.add(management_.pool.contains(name) ? Name{tagged(tag_, name.view())} : name, amount);
  request.constraints.edit().generic = generic;
  return job;
}

ManagerInfo TaggedManager::marked(const ManagerInfo& management) const {
  ManagerInfo result{
      tag_, management.dialect, {}, management.reservation_records, management.rules, management.pool_uses};
  for (auto& use : result.pool_uses) use.resource = Name{tagged(tag_, use.resource.view())};
  for (const auto& [id, reason] : management.foreign_jobs) result.foreign_jobs.emplace(tagged(tag_, id), reason);
  for (const auto& [name, amount] : management.pool) result.pool.emplace(tagged(tag_, name.view()), amount);
  for (auto& booking : result.reservation_records) {
    booking.key = tagged(tag_, booking.key);
    if (booking.rules) booking.rules->name = Name{booking.key};
  }
  return result;
}

Job TaggedManager::own(Job job) const {
  job.id = untagged(tag_, job.id);
  return job;
}

}  // namespace lanai
