#include "offline/whatif/submission.hpp"

#include <algorithm>
#include <compare>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "common/request_limits.hpp"
#include "openpbs/select_reader.hpp"
#include "torque/request_reader.hpp"

namespace lanai::advise {
namespace {

constexpr std::string_view resource_list = "Resource_List";
// A job that names one of these gets no default for any of them.
constexpr std::array<std::string_view, 4> size_resources{"nodes", "procs", "size", "ncpus"};

bool names_its_size(const rm::Record& request) {
  return std::ranges::any_of(size_resources,
                             [&](auto resource) { return !request.get(resource_list, resource).empty(); });
}

// The first entry that names the user or group decides. An entry may begin with + or -, and end with @HOST. The
// submitting host is not known, so an entry that shuts out one host is passed over.
bool is_on_list(std::string_view list, std::string_view who) {
  bool allows_others = false;
  for (auto entry : split(list, ", ")) {
    const bool allows = !entry.starts_with('-');
    if (entry.starts_with('+') || entry.starts_with('-')) entry.remove_prefix(1);
    const auto [name, host] = cut(entry, "@");
    if (!allows && !host.empty() && host != "*") continue;
    if (name == who) return allows;
    if (name.empty() || name == "*") allows_others = allows;
  }
  return allows_others;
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

Submission::Submission(std::string_view resources, const Credentials& credentials, std::vector<std::string> groups,
                       const std::vector<AdmissionRules>& rules, Instant now)
    : credentials_{credentials}, groups_{std::move(groups)}, now_{now} {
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

// Only default_chunk adds to a select, and not the job-wide defaults in `request`.
std::string Submission::select_of(const rm::Record& request, Name queue) const {
  auto own = request_;
  own.attributes.push_back({std::string{resource_list}, "select", std::string{request.get(resource_list, "select")}});
  return openpbs::full_select(own, std::array{&rules_of(queue), &rules_of({})});
}

Job Submission::job_of(const rm::Record& request, Name queue, const Change& change) const {
  const Name::UntrustedText callers_text;
  Job job{
      .id = "request", .credentials = credentials_, .submitter = credentials_.user, .created = now_, .submitted = now_};
  job.credentials.queue = queue;
  if (!request.get(resource_list, "select").empty()) {
    job.request =
        openpbs::request_for(openpbs::read_chunks(select_of(request, queue), {}), request.get(resource_list, "place"));
    job.walltime = torque::read_walltime(request);
    for (const auto& [name, resource, value] : request_.attributes) {
      if (resource != "select" && resource != "place" && resource != "walltime")
        job.unapplied.push_back(fmt::format("{}={}", resource, value));
    }
  } else {
    torque::read_request(request, job);
  }
  if (change) change(job);
  require_within_limits(job);
  return job;
}

// The queue's defaults go before the server's. OpenPBS takes a maximum as the default where there is no other. A sum
// over the chunks of a select goes before any default.
rm::Record Submission::with_defaults(Name queue) const {
  auto request = request_;
  const auto add = [&](std::string_view attribute, const auto& is_wanted) {
    for (const auto owner : {queue, Name{}}) {
      for (const auto& [name, resource, value] : rules_of(owner).attributes) {
        if (name == attribute && is_wanted(resource) && request.get(resource_list, resource).empty())
          request.attributes.push_back({std::string{resource_list}, resource, value});
      }
    }
  };
  add("resources_default", [](std::string_view resource) { return resource == "place" || resource == "select"; });
  const bool has_size = names_its_size(request_);
  const bool has_select = !request.get(resource_list, "select").empty();
  const auto summed = has_select ? openpbs::with_sums({}, select_of(request, queue)) : rm::Record{};
  const auto is_open = [&](std::string_view resource) {
    return resource != "select" && resource != "place" && summed.get(resource_list, resource).empty() &&
           !(has_size && contains(size_resources, resource));
  };
  add("resources_default", is_open);
  if (!is_openpbs_) return request;
  add("resources_max", is_open);
  if (!has_select) add("default_chunk", is_open);
  return request;
}

// OpenPBS checks a job with the queue's defaults, and TORQUE only what the job names.
std::string Submission::broken_limit(Name queue, const Change& change) const {
  const auto& [own, server] = std::tie(rules_of(queue), rules_of({}));
  auto request = is_openpbs_ ? with_defaults(queue) : request_;
  const auto job = job_of(request, queue, change);
  if (!request.get(resource_list, "select").empty()) request = openpbs::with_sums(request, select_of(request, queue));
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

// OpenPBS accepts any of the user's groups, and TORQUE does so only with acl_group_sloppy.
bool Submission::passes_access_lists(const rm::Record& rules) const {
  const auto is_listed = [&](std::string_view group) { return is_on_list(rules.get("acl_groups"), group); };
  const bool takes_any_group =
      is_openpbs_ || rm::is_true(rules.get("acl_group_sloppy")) || rm::is_true(rules_of({}).get("acl_group_sloppy"));
  const bool has_group =
      is_listed(credentials_.group.view()) || (takes_any_group && std::ranges::any_of(groups_, is_listed));
  const bool has_user = is_on_list(rules.get("acl_users"), credentials_.user.view());
  const bool checks_user = rm::is_true(rules.get("acl_user_enable"));
  const bool checks_group = rm::is_true(rules.get("acl_group_enable"));
  const bool needs_only_one = rm::is_true(rules.get("acl_logic_or")) || rm::is_true(rules_of({}).get("acl_logic_or"));
  if (checks_user && checks_group && needs_only_one) return has_user || has_group;
  return (!checks_user || has_user) && (!checks_group || has_group);
}

// A destination is QUEUE or QUEUE@SERVER[:PORT].
Name Submission::local_queue(std::string_view destination) const {
  const auto [queue, server] = cut(destination, "@");
  const auto host_of = [](std::string_view name) { return lower(short_host_name(cut(name, ":").first)); };
  if (!server.empty() && host_of(server) != "localhost" && host_of(server) != host_of(rules_of({}).get("server_name")))
    throw Error{"the server would offer such a job to {}, on another server", destination};
  return Name::if_known(queue);
}

// A clause that follows the queue's name; empty if the queue accepts the job.
std::string Submission::why_refused(Name queue, bool is_routed, const Change& change) const {
  if (!rules_.contains(queue)) return "is not one of this server's";
  const auto& rules = rules_of(queue);
  if (!rm::is_true(rules.get("enabled"))) return "is not enabled";
  if (!is_routed && rm::is_true(rules.get("from_route_only"))) return "takes jobs only from a routing queue";
  if (!passes_access_lists(rules)) return fmt::format("is closed to {}", credentials_.user.view());
  return broken_limit(queue, change);
}

Name Submission::destination_from(Name router, const Change& change) const {
  std::vector<std::string> refusals;
  for (const auto destination : split(rules_of(router).get("route_destinations"), ", ")) {
    const auto queue = local_queue(destination);
    const auto refusal = why_refused(queue, true, change);
    if (refusal.empty()) return queue;
    refusals.push_back(fmt::format("{} {}", destination, refusal));
  }
  throw Error{"the server would find no destination for such a job from queue {}: {}", router.view(),
              join(refusals, "; ")};
}

AdmittedJob Submission::admit(const Change& change) const {
  if (is_openpbs_ && !request_.get(resource_list, "place").empty() && request_.get(resource_list, "select").empty())
    throw Error{"the server would refuse such a job: place needs a select"};
  auto queue = credentials_.queue;
  if (const auto usual = rules_of({}).get("default_queue"); queue.empty() && !usual.empty()) queue = local_queue(usual);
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
