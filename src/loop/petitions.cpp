#include "loop/petitions.hpp"

#include "base/error.hpp"
#include "loop/order.hpp"
#include "policy/interventions.hpp"

namespace lanai {

Ruling rule_on_reservation(const Job& wanted, const View& view) {
  if (!wanted.unreadable.empty()) return {wanted.unreadable};
  const auto now = view.plan().now;
  const auto asked = wanted.earliest_start.value_or(now);
  const Window window{std::max(asked, now), asked + wanted.walltime.value_or(Seconds{})};
  if (window.length() <= Seconds{0}) return {"its time is past"};
  Stage::Setup setup{.without = {Engagement::Kind::starting, Engagement::Kind::reserved}};
  for (const auto& group : wanted.request.groups) {
    for (const auto& [name, amount] : group.each) setup.resources.push_back(name);
  }
  Stage stage{view.cluster(), view.config(), view.inventory(), view.plan(), setup};
  const Access access{.queue = queue_of(view.cluster().queues(), wanted.credentials),
                      .partitions = view.inventory().partitions(),
                      .manager = wanted.credentials.manager};
  const auto& shape = stage.shapes.of(std::make_shared<const Job>(wanted), access);
  auto found = stage.finder.earliest(shape, window.length(), {}, window.start);
  if (!found) return {"the nodes could not give that at any time"};
  if (found->start > window.start) return {"there is no room for it until " + format_time_near(found->start, now)};
  return {"", std::move(found->allocation)};
}

bool may_resume(const std::string& id, const View& view, const Ledger& ledger) {
  const auto index = view.cluster().find_job(id);
  if (!index) return false;
  const auto& record = view.record(*index);
  const auto& last = record.intervention;
  const bool is_ours =
      last && last->explains_suspension() && (last->act == Act::suspend || last->cause != Intervention::Cause::command);
  if (is_ours || !may_intervene(record, view.plan().now)) return false;
  try {
    prepare({view.cluster().jobs()[*index], Act::resume}, view, ledger, view.plan().now);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace lanai
