// The routes that ask what would happen. They work on copies, and change nothing.
#include <unordered_set>

#include "base/os/host.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "config/loader.hpp"
#include "config/reservation_syntax.hpp"
#include "daemon/api/reservation_request.hpp"
#include "daemon/api/routes.hpp"
#include "explain/wording/phrases.hpp"
#include "model/hosts.hpp"
#include "offline/whatif/request_outlook.hpp"
#include "offline/whatif/whatif.hpp"

namespace lanai::routes {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longest_request = 500;

std::function<bool()> for_at_most(Seconds time, const Exchange& exchange) {
  return [&exchange, deadline = SteadyClock::now() + time] {
    return SteadyClock::now() < deadline && !exchange.services.is_stopping();
  };
}

// The Config with the request's changes. The present resource managers are kept, whatever the request says.
std::shared_ptr<const Config> proposed_config(const WhatIfRequest& wanted, const View& view, Exchange& exchange) {
  auto config = view.config();
  if (wanted.replaces_config) {
    std::vector<Setting> settings;
    settings.reserve(wanted.settings.size());
    for (const auto& [name, index, attribute, qualifier, value, label, misspelling] : wanted.settings)
      settings.push_back({name, index, attribute, qualifier, value, label, {}, misspelling});
    auto loaded = config_from(std::move(settings));
    const auto fault = std::ranges::find(loaded.diagnostics, Severity::error, &Diagnostic::severity);
    if (fault != loaded.diagnostics.end()) throw Error{"{}", fault->message};
    config = std::move(loaded.config);
  }
  for (const auto& line : wanted.lines) {
    auto changed = change_config(config, line);
    for (const auto& remark : changed.diagnostics) exchange.notices.push_back(remark.message);
    config = std::move(changed.config);
  }
  config.managers = view.config().managers;
  return std::make_shared<const Config>(std::move(config));
}

std::vector<Name> nodes_selected_by(std::string_view expressions, const View& view) {
  const auto& nodes = view.cluster().nodes();
  std::vector<Name> names;
  for (const auto& text : parse_node_expressions(expressions)) {
    const auto found = nodes_matching(nodes, {text, view.config().anchored_node_expressions});
    if (found.empty()) throw Rejection{Http::not_found, "'{}' matches no node", text};
    for (const auto node : found) names.push_back(nodes[node].name);
  }
  return names;
}

// Warns of the jobs that may run into the proposed maintenance, since a reservation stops no running job.
void note_overlaps(const ReservationRecord& reservation, const View& view, Exchange& exchange) {
  constexpr std::size_t most_named = 10;
  std::vector<Name> nodes;
  std::ranges::transform(reservation.held, std::back_inserter(nodes), &ReservedNode::node);
  const std::unordered_set<Name> reserved{nodes.begin(), nodes.end()};
  std::vector<std::string> ids;
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    const auto& job = view.job(index);
    if (holds_nodes(job.state) && job.started &&
        *job.started + view.decision(index).walltime > reservation.window.start &&
        std::ranges::any_of(job.allocation, [&](const NodeAllocation& share) { return reserved.contains(share.node); }))
      ids.push_back(printable(job.short_id()));
  }
  if (const auto count = ids.size(); count > most_named) {
    ids.resize(most_named);
    ids.push_back(fmt::format("{} more", count - most_named));
  }
  if (ids.empty()) return;
  exchange.notices.push_back(fmt::format("job{} {} may still be running on those nodes when the maintenance begins",
                                         ids.size() > 1 ? "s" : "", join_as_list(ids)));
}

// A request that names no class goes to the only one that runs jobs, if there is but one.
Name class_of(const Exchange& exchange, const View& view) {
  const auto& queues = view.cluster().queues();
  if (!exchange.has("class")) return queues.size() == 1 ? queues.front().name : Name{};
  const auto name = Name::if_known(exchange.parameter("class"));
  if (!queues.empty() && find_queue(queues, name) == nullptr)
    throw Rejection{Http::not_found, "cannot locate class '{}'", exchange.parameter("class")};
  return name;
}

}  // namespace

ApiResponse what_if(Exchange& exchange) {
  const auto wanted = from_json<WhatIfRequest>(exchange.request.body);
  const bool has_window = !wanted.down.empty() || !wanted.maintenance.empty();
  if (!wanted.replaces_config && wanted.lines.empty() && !has_window) throw Error{"no change is proposed"};
  if (!has_window && (wanted.start || wanted.end))
    throw Error{"a time goes only with an outage or a maintenance window"};
  const auto& view = exchange.view();
  const auto now = view.plan().now;
  const auto state = exchange.status().state();
  advise::Scenario scenario{proposed_config(wanted, view, exchange), state};
  const auto spec = [&](const std::string& nodes) {
    return reservation_spec_of({.nodes = nodes, .start = wanted.start, .end = wanted.end, .name = "whatif"},
                               exchange.caller.name(), now);
  };
  if (!wanted.down.empty()) scenario.outage = {nodes_selected_by(wanted.down, view), spec(wanted.down).window};
  if (!wanted.maintenance.empty()) {
    auto& reservation_records = scenario.state.reservation_records;
    reservation_records = create_reservation(spec(wanted.maintenance), view.cluster(), *scenario.config, view.plan(),
                                             reservation_records);
    note_overlaps(reservation_records.back(), view, exchange);
  }
  return exchange.answer(
      advise::what_if(view, state, std::move(scenario), wanted.by_expectation, for_at_most(15s, exchange)));
}

ApiResponse outlook(Exchange& exchange) {
  const auto resources = exchange.parameter("resources");
  if (resources.size() > longest_request) throw Error{"a request has at most {} characters", longest_request};
  const auto& view = exchange.view();
  const std::string user{exchange.has("user") ? exchange.parameter("user") : exchange.caller.name()};
  if (user != exchange.caller.name()) exchange.caller.require(Role::admin3, "ask for another user");
  std::optional<Name::UntrustedText> callers_text{std::in_place};
  Credentials credentials{Name{user}, Name{group_of(user)}, Name::if_known(exchange.parameter("account")),
                          class_of(exchange, view)};
  callers_text.reset();
  const auto& cluster = view.cluster();
  if (!cluster.managers().empty()) credentials.manager = cluster.managers().front().manager;
  if (const auto* queue = find_queue(cluster.queues(), credentials.queue)) credentials.manager = queue->manager;
  const advise::Submission submission{resources, credentials, groups_of(user),
                                      cluster.manager_info(credentials.manager).admission, view.plan().now};
  const auto job = submission.admit().job;
  if (!job.unapplied.empty()) exchange.notices.push_back("not applied: " + join_as_list(job.unapplied));
  if (job.credentials.queue.empty() && cluster.queues().size() > 1)
    exchange.notices.emplace_back("no class is named, so no class's limits or nodes count; -q names one");
  return exchange.answer(
      advise::estimate_request(submission, view, exchange.status().state(), for_at_most(2s, exchange)));
}

}  // namespace lanai::routes
