#include "torque/server_reader.hpp"

#include <fmt/core.h>
#include <array>

#include "base/contains.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "common/admission_rules.hpp"
#include "torque/attributes.hpp"

namespace lanai::torque {
namespace {

// Jobs may request these resources, but Lanai does not total them over running jobs.
constexpr std::array<std::string_view, 5> unsummed_resources{"cput", "pcput", "pmem", "pvmem", "software"};

std::optional<RunLimit> job_limit(const rm::Attribute& attribute) {
  const auto maximum = parse_integer(attribute.value).value_or(0);
  if (maximum <= 0) return std::nullopt;
  if (attribute.name == "max_running") return RunLimit{.most = maximum};
  if (attribute.name == "max_user_run") return RunLimit{.per = RunLimit::Per::user, .most = maximum};
  if (attribute.name == "max_group_run") return RunLimit{.per = RunLimit::Per::group, .most = maximum};
  return std::nullopt;
}

// Converts an entry of resources_available to a limit; nullopt if Lanai cannot apply it. A resource that TORQUE does
// not define is site-defined, through extra_resc.
std::optional<RunLimit> resource_limit(const rm::Attribute& attribute) {
  const std::string_view name = attribute.resource;
  const auto maximum =
      parse_size(name == "nodes" ? cut(attribute.value, ":").first : std::string_view{attribute.value});
  if (!maximum) return std::nullopt;
  const auto limit = [&](Quantity what, Name resource = {}) {
    return RunLimit{.measure = {what, resource}, .most = *maximum};
  };
  if (name == "nodect" || name == "nodes") return limit(Quantity::requested_nodes);
  if (name == "ncpus" || name == "procs" || name == "procct" || name == "mppwidth") return limit(Quantity::procs);
  if (name == "mem") return limit(Quantity::resource, resource::memory);
  if (name == "vmem") return limit(Quantity::resource, resource::swap);
  if (name == "file") return limit(Quantity::resource, resource::disk);
  if (name == "gpus" || attribute_table().find("resource", name) == nullptr)
    return limit(Quantity::resource, Name{name});
  return std::nullopt;
}

// `queue` is empty for the server. A queue's max_running and max_user_run are skipped here: read_queue() stores them in
// the Queue, where a QOS can override them.
void read_limits(const rm::Record& record, Name queue, std::vector<RunLimit>& limits, RuleReview& review) {
  const std::string_view object = queue.empty() ? "server" : "queue";
  for (const auto& attribute : record.attributes) {
    const bool is_on_resource = attribute.name == "resources_available";
    if (!queue.empty() && !is_on_resource && attribute.name != "max_group_run") continue;
    if (auto limit = is_on_resource ? resource_limit(attribute) : job_limit(attribute)) {
      limit->queue = queue;
      limit->origin = setting_of(object, record.name, attribute);
      limits.push_back(*limit);
    } else if (is_on_resource) {
      // A non-numeric value, such as an architecture, limits no total, so it is only reported.
      const bool is_amount = !attribute.value.empty() && is_digit(attribute.value.front());
      auto rule = unapplied_rule(is_amount ? UnappliedRule::Kind::restriction : UnappliedRule::Kind::preference, object,
                                 record.name, attribute);
      rule.only_listed_jobs = contains(unsummed_resources, attribute.resource);
      rule.queue = queue;
      review.add(std::move(rule));
    }
  }
}

}  // namespace

void note_unsummed_resources(const rm::Record& record, Job& job) {
  for (const auto resource : unsummed_resources) {
    if (record.get("Resource_List", resource).empty()) continue;
    for (const auto* object : {"server", "queue"})
      job.request.constraints.edit().subject_to.emplace_back(
          fmt::format("{}.resources_available.{}", object, resource));
  }
}

// An unset `scheduling` attribute counts as true: its only effect is that the server does not announce new jobs.
ManagerInfo read_manager_info(const rm::Record& server, std::span<const rm::Record> queues, RuleReview review) {
  ManagerInfo manager_info;
  auto& rules = manager_info.rules;
  rules.scheduling = server.get("scheduling").empty() || rm::is_true(server.get("scheduling"));
  rules.hides_others_jobs = !server.attributes.empty() && !rm::is_true(server.get("query_other_jobs"));
  review.review("server", server);
  read_limits(server, {}, rules.limits, review);
  manager_info.admission.push_back(rm::admission_rules_of(AdmissionRules::Server::torque, {}, server));
  for (const auto& queue : queues) {
    manager_info.admission.push_back(rm::admission_rules_of(AdmissionRules::Server::torque, Name{queue.name}, queue));
    review.review_queue(queue);
    read_limits(queue, Name{queue.name}, rules.limits, review);
  }
  rules.unapplied = review.rules();
  return manager_info;
}

}  // namespace lanai::torque
