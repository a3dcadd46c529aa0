#include "gridengine/refused_starts.hpp"

#include <fmt/format.h>

#include "base/contains.hpp"
#include "base/text.hpp"

namespace lanai::gridengine {
namespace {

constexpr std::chrono::minutes refusal_lifetime{1};

// The message has the form: exceeds limit "user/project/pe/queue/host/" in rule "name/1". A field is empty if the rule
// does not name it.
bool is_quota_for_all_hosts(std::string_view message) {
  constexpr std::string_view opening = "exceeds limit \"";
  const auto place = message.find(opening);
  return place != std::string_view::npos && cut(message.substr(place + opening.size()), "\"").first.ends_with("//");
}

}  // namespace

void RefusedStarts::add(const Job& job, const Allocation& allocation, std::string_view message) {
  // Drop the job number from the message, because the reason is also shown for similar jobs.
  const auto words = message.substr(std::min(message.find("cannot run"), message.size()));
  Entry entry{.user = job.credentials.user,
              .project = job.project,
              .groups = job.request.groups,
              .generic = job.request.constraints->generic,
              .queue = job.credentials.queue,
              .reason = Name{words.empty() ? "its own scheduler finds no suitable queue" : fmt::format("it {}", words)},
              .at = SteadyClock::now()};
  for (const auto& share : is_quota_for_all_hosts(message) ? Allocation{} : allocation)
    entry.hosts.push_back(share.node);
  entries_.push_back(std::move(entry));
}

void RefusedStarts::forget_old(bool a_job_has_ended) {
  const auto now = SteadyClock::now();
  std::erase_if(entries_, [&](const Entry& each) { return a_job_has_ended || now > each.at + refusal_lifetime; });
}

Name RefusedStarts::reason_against(const Job& job, Name queue, Name host) const {
  for (const auto& each : entries_) {
    const bool is_alike = each.user == job.credentials.user && each.project == job.project &&
                          each.groups == job.request.groups && each.generic == job.request.constraints->generic;
    if (is_alike && (each.queue.empty() || each.queue == queue) && (each.hosts.empty() || contains(each.hosts, host)))
      return each.reason;
  }
  return {};
}

}  // namespace lanai::gridengine
