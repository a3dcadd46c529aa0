#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "offline/simulate/reports.hpp"

namespace lanai::simulate {
namespace {

using Json = nlohmann::ordered_json;

void add_figures(const Figures& figures, Json& object) {
  object["jobs"] = figures.jobs;
  object["mean_wait"] = figures.mean_wait;
  object["median_wait"] = figures.median_wait.count();
  object["p99_wait"] = figures.p99_wait.count();
  object["max_wait"] = figures.max_wait.count();
  object["mean_bounded_slowdown"] = figures.mean_bounded_slowdown;
  object["utilisation"] = figures.utilisation;
}

Json json_of(const Run& run) {
  Json object{{"config", printable(run.config)}};
  add_figures(run.statistics.overall, object);
  object["passes"] = run.replay.passes;
  object["preemptions"] = run.replay.preemptions;
  object["dropped"] = run.replay.dropped.total();
  auto& reasons = object["dropped_by_reason"] = Json::object();
  for (const auto& [reason, count] : run.replay.dropped.by_reason()) reasons[std::string{key_of(reason)}] = count.jobs;
  for (const auto grouping : groupings) {
    auto groups = Json::array();
    for (const auto& [name, figures] : run.statistics.groups(grouping)) {
      groups.push_back({{"name", printable(name)}});
      add_figures(figures, groups.back());
    }
    object[std::string{"by_"}.append(to_string(grouping))] = std::move(groups);
  }
  return object;
}

}  // namespace

std::string json_report(const Study& study) {
  Json report{{"trace", printable(study.trace.name)},
              {"machine", printable(study.testbed.description)},
              {"procs", study.testbed.procs()},
              {"notes", Json::array()}};
  const auto recorded = recorded_mean_wait(study.trace);
  report["recorded_mean_wait"] = recorded ? Json(*recorded) : Json{};
  for (const auto& note : study.notes) report["notes"].push_back(printable(note));
  report.update(json_of(study.runs.front()));
  if (study.runs.size() > 1) {
    for (const auto& run : study.runs) report["runs"].push_back(json_of(run));
  }
  return report.dump() + '\n';
}

}  // namespace lanai::simulate
