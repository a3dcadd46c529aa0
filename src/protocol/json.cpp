#include "protocol/json.hpp"

#include "protocol/control_report.hpp"
#include "protocol/json_codec.hpp"
#include "protocol/node_report.hpp"
#include "protocol/policy_report.hpp"

namespace lanai {

std::vector<std::string> job_field_names() {
  std::vector<std::string> names;
  const JobSummary any;
  codec::fields(any, [&](std::string_view name, const auto& /*value*/) { names.emplace_back(name); });
  return names;
}

Named<Cell> cells_of(const JobSummary& job, const std::vector<std::string>& names) {
  Named<Cell> cells;
  cells.reserve(names.size());
  for (const auto& wanted : names) {
    auto& cell = cells.emplace_back(wanted, Cell{}).second;
    codec::fields(job, [&](std::string_view name, const auto& value) {
      if (name == wanted) codec::encode(value, cell.json);
    });
    if (cell.json.empty()) throw Error{"a job has no field '{}'; it has {}", wanted, join_as_list(job_field_names())};
  }
  return cells;
}

std::string plain_text(const Cell& cell) {
  const auto word = [](const codec::Json& item) { return item.is_string() ? item.get<std::string>() : item.dump(); };
  const auto json = codec::Json::parse(cell.json);
  std::vector<std::string> words;
  for (const auto& each : json.items())
    words.push_back((json.is_object() ? each.key() + ":" : "") + word(each.value()));
  const auto text = join(words, ",");
  return text.empty() ? "-" : text;
}

template std::string to_json(const Circumstances&);
template std::string to_json(const Diagnostics&);
template std::string to_json(const std::vector<ParameterReport>&);
LANAI_REPORT(QueueReport);
LANAI_REPORT(QueueExcerpt);
LANAI_REPORT(QueueCounts);
LANAI_REPORT(JobDetail);
LANAI_REPORT(JobDetails);
LANAI_REPORT(StartEstimate);
LANAI_REPORT(HoldResult);
LANAI_REPORT(ReservationReport);
LANAI_REPORT(ReservationDetails);
LANAI_REPORT(NodeListing);
LANAI_REPORT(BackfillReport);
LANAI_REPORT(CredentialListing);
LANAI_REPORT(FairshareReport);
LANAI_REPORT(PriorityReport);
LANAI_REPORT(StatisticsReport);
LANAI_REPORT(SettingListing);
LANAI_REPORT(JobCommandReport);
LANAI_REPORT(ControlResult);
LANAI_REPORT(StatusReport);
LANAI_REPORT(SchedulerReport);
LANAI_REPORT(ChangeListing);
LANAI_BOTH_WAYS(HoldRequest);
LANAI_BOTH_WAYS(PriorityRequest);
LANAI_BOTH_WAYS(ReservationRequest);
LANAI_BOTH_WAYS(ReleaseRequest);
LANAI_BOTH_WAYS(QosRequest);
LANAI_BOTH_WAYS(CancelRequest);
LANAI_BOTH_WAYS(StartRequest);
LANAI_BOTH_WAYS(JobCommandRequest);
LANAI_BOTH_WAYS(ControlRequest);
LANAI_BOTH_WAYS(SettingRequest);
LANAI_BOTH_WAYS(Failure);
LANAI_BOTH_WAYS(Realm);

}  // namespace lanai
