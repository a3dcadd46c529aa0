#include "offline/whatif/submission.hpp"

#include <algorithm>
#include <compare>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "common/request_limits.hpp"
#include "openpbs/select_reader.hpp"
#include "torque/request_reader.hpp"

namespace lanai::advise {
namespace {

constexpr std::string_view resource_list = "Resource_List";
// Under TORQUE, a job that names one of these gets no default for any of them.
constexpr std::array<std::string_view, 4> size_resources{"nodes", "procs", "size", "ncpus"};

bool names_its_size(const rm::Record& request) {
  return std::ranges::any_of(size_resources, [&](auto name) { return !request.get(resource_list, name).empty(); });
}

// The first entry that names the user or group decides. An entry may begin with + or -, and end with @HOST.
bool is_on_list(std::string_view list, Name who) {
  bool allows_others = false;
  for (auto entry : split(list, ", ")) {
    const bool allows = !entry.starts_with('-');
    if (entry.starts_with('+') || entry.starts_with('-')) entry.remove_prefix(1);
    const auto name = cut(entry, "@").first;
    if (name == who.view()) return allows;
    if (name.empty() || name == "*") allows_others = allows;
  }
  return allows_others;
}

// Only the user's primary group is known, so a list that any of the user's groups can satisfy admits everybody.
bool passes_access_lists(const rm::Record& rules, const Credentials& who) {
  const bool checks_user = rm::is_true(rules.get("acl_user_enable"));
  const bool checks_group = rm::is_true(rules.get("acl_group_enable"));
  const bool has_user = is_on_list(rules.get("acl_users"), who.user);
  const bool has_group = rm::is_true(rules.get("acl_group_sloppy")) || is_on_list(rules.get("acl_groups"), who.group);
  if (checks_user && checks_group && rm::is_true(rules.get("acl_logic_or"))) return has_user || has_group;
  return (!checks_user || has_user) && (!checks_group || has_group);
}

// A size, a count or a duration.
std::optional<std::int64_t> amount_in(std::string_view value) {
  if (const auto size = parse_size(value)) return size;
  const auto time = parse_clock_duration(value);
  return time ? std::optional{time->count()} : std::nullopt;
}

// Unordered if only one is an amount.
std::partial_ordering compare_values(std::string_view value, std::string_view limit) {
  const auto [amount, limit_amount] = std::pair{amount_in(value), amount_in(limit)};
  if (amount && limit_amount) return *amount <=> *limit_amount;
  return amount || limit_amount ? std::partial_ordering::unordered : value <=> limit;
}

void set_resource(rm::Record& request, std::string_view resource, std::int64_t amount) {
  std::erase_if(request.attributes, [&](const rm::Attribute& each) { return each.resource == resource; });
  request.attributes.push_back({std::string{resource_list}, std::string{resource}, std::to_string(amount)});
}

}  // namespace

Submission::Submission(std::string_view resources, const Credentials& credentials,
                       const std::vector<AdmissionRules>& rules, Instant now)
    : credentials_{credentials}, now_{now} {
  for (const auto item : split(resources, ",")) {
    const auto [name, value] = cut(trim(item), "=");
    if (name.empty() || value.empty())
      throw Error{"'{}' is not name=value, as in nodes=4:ppn=16,walltime=8:00:00", item};
    request_.attributes.push_back({std::string{resource_list}, lower(name), std::string{value}});
  }
  for (const auto& [server, queue, settings] : rules) {
    is_openpbs_ = server == AdmissionRules::Server::openpbs;
    auto& record = rules_[queue];
    for (const auto& [name, resource, value] : settings) record.attributes.push_back({name, resource, value});
  }
}

const rm::Record& Submission::rules_of(Name queue) const {
  static const rm::Record none;
  const auto found = rules_.find(queue);
  return found != rules_.end() ? found->second : none;
}

// If the user has given a select, only default_chunk adds to it, and not the job-wide defaults in `request`.
std::string Submission::select_of(const rm::Record& request, Name queue) const {
  return openpbs::full_select(request_.get(resource_list, "select").empty() ? request : request_,
                              std::array{&rules_of(queue), &rules_of({})});
}

Job Submission::job_of(const rm::Record& request, Name queue, const Change& change) const {
  const Name::UntrustedText callers_text;
  Job job{
      .id = "request", .credentials = credentials_, .submitter = credentials_.user, .created = now_, .submitted = now_};
  job.credentials.queue = queue;
  const bool has_select = !request.get(resource_list, "select").empty();
  if (has_select || (is_openpbs_ && request.get(resource_list, "nodes").empty())) {
    job.request =
        openpbs::request_for(openpbs::read_chunks(select_of(request, queue), {}), request.get(resource_list, "place"));
    job.walltime = torque::read_walltime(request);
    const auto is_applied = [&](std::string_view name) {
      return contains(split("select place walltime"), name) ||
             (!has_select && contains(split("ncpus ngpus mem vmem"), name));
    };
    for (const auto& [name, resource, value] : request_.attributes) {
      if (!is_applied(resource)) job.unapplied.push_back(fmt::format("{}={}", resource, value));
    }
  } else {
    torque::read_request(request, job);
  }
  if (change) change(job);
  require_within_limits(job);
  return job;
}

// The queue's defaults go before the server's. OpenPBS takes a maximum as the default where there is no other. A
// sum over the chunks of a select goes before any default.
rm::Record Submission::with_defaults(Name queue) const {
  auto request = request_;
  const auto summed = request_.get(resource_list, "select").empty()
                          ? request_
                          : openpbs::with_sums(request_, select_of(request_, queue));
  const auto add = [&](Name owner, std::string_view attribute) {
    for (const auto& [name, resource, value] : rules_of(owner).attributes) {
      const bool is_superseded =
          is_openpbs_ ? resource == "select" || resource == "place" || !summed.get(resource_list, resource).empty()
                      : contains(size_resources, resource) && names_its_size(request_);
      if (name == attribute && !is_superseded && request.get(resource_list, resource).empty())
        request.attributes.push_back({std::string{resource_list}, resource, value});
    }
  };
  add(queue, "resources_default");
  add({}, "resources_default");
  if (!is_openpbs_) return request;
  add(queue, "resources_max");
  add({}, "resources_max");
  return request;
}

// OpenPBS checks a job with the queue's defaults, and TORQUE only what the job names.
std::string Submission::broken_limit(Name queue, const Change& change) const {
  const auto& [own, server] = std::tie(rules_of(queue), rules_of({}));
  auto request = is_openpbs_ ? with_defaults(queue) : request_;
  const auto job = job_of(request, queue, change);
  if (is_openpbs_) request = openpbs::with_sums(request, select_of(request, queue));
  Amount parts = 0;
  for (const auto& group : job.request.groups) parts += group.count;
  const bool names_nodes = !request.get(resource_list, "nodes").empty();
  if (job.walltime) set_resource(request, "walltime", job.walltime->count());
  if (is_openpbs_ || !request.get(resource_list, "ncpus").empty()) set_resource(request, "ncpus", job.procs());
  if (names_nodes || !request.get(resource_list, "procs").empty()) set_resource(request, "procct", job.procs());
  if (is_openpbs_ || names_nodes) set_resource(request, "nodect", parts);
  if (names_nodes) set_resource(request, "nodes", parts);
  for (const auto& [name, resource, value] : request.attributes) {
    const auto least = own.get("resources_min", resource);
    const auto most = (own.get("resources_max", resource).empty() ? server : own).get("resources_max", resource);
    if (!least.empty() && std::is_lt(compare_values(value, least)))
      return fmt::format("needs a {} of at least {}", resource, least);
    if (!most.empty() && std::is_gt(compare_values(value, most)))
      return fmt::format("allows a {} of at most {}", resource, most);
  }
  return "";
}

// A clause that follows the queue's name; empty if the queue accepts the job.
std::string Submission::why_refused(Name queue, bool is_routed, const Change& change) const {
  if (!rules_.contains(queue)) return "is not one of this server's";
  const auto& rules = rules_of(queue);
  if (!rm::is_true(rules.get("enabled"))) return "is not enabled";
  if (!is_routed && rm::is_true(rules.get("from_route_only"))) return "takes jobs only from a routing queue";
  if (!passes_access_lists(rules, credentials_)) return fmt::format("is closed to {}", credentials_.user.view());
  return broken_limit(queue, change);
}

Name Submission::destination_from(Name router, const Change& change) const {
  std::vector<std::string> refusals;
  for (const auto destination : split(rules_of(router).get("route_destinations"), ", ")) {
    const auto queue = Name::if_known(cut(destination, "@").first);
    const auto refusal = why_refused(queue, true, change);
    if (refusal.empty()) return queue;
    refusals.push_back(fmt::format("{} {}", destination, refusal));
  }
  throw Error{"the server would find no destination for such a job from queue {}: {}", router.view(),
              join(refusals, "; ")};
}

AdmittedJob Submission::admit(const Change& change) const {
  auto queue = credentials_.queue;
  if (const auto usual = rules_of({}).get("default_queue"); queue.empty() && !usual.empty())
    queue = Name{cut(usual, "@").first};
  if (!queue.empty() && rules_.contains(queue)) {
    if (const auto refusal = why_refused(queue, false, change); !refusal.empty())
      throw Error{"the server would refuse such a job: queue {} {}", queue.view(), refusal};
  }
  for (std::size_t hops = 0; rules_of(queue).get("queue_type").starts_with('R'); ++hops) {
    if (hops > rules_.size())
      throw Error{"the server would route such a job in a circle, through queue {}", queue.view()};
    queue = destination_from(queue, change);
  }
  const auto request = with_defaults(queue);
  AdmittedJob admitted{job_of(request, queue, change)};
  for (const auto& added : std::span{request.attributes}.subspan(request_.attributes.size()))
    admitted.defaults.push_back(fmt::format("{}={}", added.resource, added.value));
  return admitted;
}

}  // namespace lanai::advise
