#include "torque/arrays.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "index_ranges.hpp"
#include "torque/job_reader.hpp"
#include "unreadable.hpp"

namespace lanai::torque {
namespace {

constexpr std::int64_t usual_idle_slot_limit = 300;

std::int64_t idle_slot_limit_of(const Record& array, const Record& server) {
  if (!server.get("pbs_version").starts_with("6.1")) return unlimited;
  const auto of_server = parse_integer(server.get("idle_slot_limit")).value_or(usual_idle_slot_limit);
  const auto limit = parse_integer(array.get("idle_slot_limit")).value_or(of_server);
  return limit > 0 ? limit : unlimited;
}

std::shared_ptr<const Job> uncreated_job(Job job, std::int64_t index) {
  job.id = fmt::format("{}[{}]{}", cut(job.id, "[").first, index, cut(job.id, "]").second);
  job.name = fmt::format("{}-{}", job.name, index);
  job.state = JobState::held;
  job.manager_holds = {.other = Name{"it creates this job only when earlier jobs of the array have started"}};
  job.never_offered = true;
  return std::make_shared<const Job>(std::move(job));
}

}  // namespace

void ArrayCache::complete(Snapshot::Jobs& jobs, Connection& server) {
  std::map<std::string, std::vector<const Job*>> listed;
  for (const auto& job : jobs) {
    if (auto id = array_id_of(job->id); !id.empty()) listed[std::move(id)].push_back(job.get());
  }
  std::erase_if(listed, [](const auto& each) {
    const auto is_in = [](JobState state) { return [state](const Job* job) { return job->state == state; }; };
    return std::ranges::all_of(each.second, is_in(JobState::finished)) ||
           std::ranges::any_of(each.second, is_in(JobState::array_parent));
  });
  std::erase_if(arrays_, [&](const auto& each) { return !listed.contains(each.first); });
  for (const auto& [id, members] : listed) {
    auto known = arrays_.find(id);
    if (known == arrays_.end()) known = arrays_.emplace(id, fetch(id, server)).first;
    if (!known->second.parent) continue;
    jobs.push_back(known->second.parent);
    add_uncreated(known->second, members, jobs);
  }
}

ArrayCache::Array ArrayCache::fetch(const std::string& id, Connection& server) {
  Array array;
  server.call(server.request(RequestType::stat_job).string(id).attributes({}), [&](const Record& record) {
    if (record.name != id) return;
    auto job = read_job(record);
    job.takes_comments = false;
    attempt(job, [&] { array.indexes = read_indexes(cut(record.get("job_array_request"), "%").first); });
    array.parent = std::make_shared<const Job>(std::move(job));
    array.idle_slot_limit = idle_slot_limit_of(record, server.server());
  });
  return array;
}

void ArrayCache::add_uncreated(Array& array, std::span<const Job* const> listed, Snapshot::Jobs& jobs) {
  if (array.created == array.indexes.size()) return;
  std::unordered_set<std::int64_t> present;
  std::int64_t waiting = 0;
  bool is_being_created = false;
  for (const auto* job : listed) {
    present.insert(parse_integer(cut(cut(job->id, "[").second, "]").first).value_or(-1));
    waiting += is_waiting(job->state) ? 1 : 0;
    is_being_created = is_being_created || job->manager_holds.array_unfinished;
  }
  for (auto place = array.created; place < array.indexes.size(); ++place) {
    if (present.contains(array.indexes[place])) array.created = place + 1;
  }
  // With few jobs waiting the server would have created more, so the missing ones have been deleted.
  if (!is_being_created && waiting <= (array.idle_slot_limit - 1) / 2) return;

  const auto rest = std::span{array.indexes}.subspan(array.created);
  if (array.uncreated.empty()) {
    for (const auto index : rest) array.uncreated.push_back(uncreated_job(*array.parent, index));
  }
  jobs.insert(jobs.end(), array.uncreated.end() - std::ssize(rest), array.uncreated.end());
}

}  // namespace lanai::torque
