#include "offline/dump/saved_pass.hpp"

#include <unordered_set>

#include "base/os/line_reader.hpp"
#include "base/time_zone.hpp"
#include "config/config.hpp"
#include "config/parameters/parameters.hpp"
#include "explain/job_status.hpp"
#include "explain/wording/interventions.hpp"
#include "explain/wording/phrases.hpp"
#include "offline/dump/format.hpp"

namespace lanai::dump {
namespace {

constexpr std::int64_t current_format = 1;
constexpr std::string_view first_line = R"({"lanai_dump":)";
constexpr std::string_view last_line = R"({"end":true})";

// All that is neither the heading nor the SchedulerState.
struct Parts {
  std::vector<Setting> settings;
  std::vector<Node> nodes;
  std::vector<NodeLoad> loads;
  std::vector<Queue> queues;
  std::vector<ManagerInfo> managers;
  Snapshot::Jobs jobs;
  std::vector<JobDecision> decided;
};

// Each line is {KIND: VALUE}. A list has a line for each of its values, so that no line grows with the cluster.
void for_each_part(auto& parts, const auto& list) {
  list("setting", parts.settings);
  list("node", parts.nodes);
  list("load", parts.loads);
  list("queue", parts.queues);
  list("manager", parts.managers);
  list("job", parts.jobs);
  list("decided", parts.decided);
}

void for_each_part_of_state(auto& state, const auto& list, const auto& one) {
  // Structured bindings, so that a new member fails to compile until it is listed here.
  // A dump leaves out `power`, which the pass reads from the Snapshot, and the last two, on which no decision
  // depends.
  auto& [jobs, nodes, reservation_records, accounts, controls, funds, runtime_histories, statistics, unwritten, power,
         leader_notes, wait_model] = state;
  auto& [until, last_end, usage, runs] = accounts;
  auto& [liens, outbox] = funds;
  auto& [by_user, site] = runtime_histories;
  list("record", jobs);
  list("troubled_node", nodes);
  list("booking", reservation_records);
  one("charged_until", until);
  one("last_end", last_end);
  list("usage", usage);
  list("run", runs);
  one("controls", controls);
  list("earmark", liens);
  list("posting", outbox);
  list("habit", by_user);
  one("site_habit", site);
  list("tally", statistics);
  list("unwritten", unwritten);
}

std::string line_of(std::string_view kind, std::string_view json) { return fmt::format("{{\"{}\":{}}}\n", kind, json); }

template <typename List>
void write_list(std::string& text, std::string_view kind, const List& list) {
  std::vector<std::string> lines;
  lines.reserve(list.size());
  for (const auto& each : list) lines.push_back(line_of(kind, encode(each)));
  if constexpr (requires { typename List::hasher; }) std::ranges::sort(lines);
  for (const auto& line : lines) text += line;
}

// A secret key's line is kept with its value hidden, because the allocation manager would be off without the line.
std::vector<Setting> settings_to_share(const Config& config) {
  auto settings = config.written;
  std::erase_if(settings, may_be_confidential);
  for (auto& setting : settings) {
    if (setting.is_secret()) setting.value = hidden_value;
  }
  return settings;
}

std::vector<JobDecision> decisions_of(const View& view) {
  std::vector<JobDecision> all;
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    const auto [nodes, start] = placement_of(view, index);
    all.push_back({view.job(index).id, std::string{to_string(job_status_of(view, index))},
                   view.decision(index).priority, start, nodes != nullptr ? *nodes : Allocation{}});
  }
  for (const auto& [index, intervention] : view.plan().interventions) all[index].action = intervention.action;
  return all;
}

std::string describe_decision(const JobDecision& decided) {
  auto words = fmt::format("{} with priority {}", decided.state, decided.priority);
  if (decided.start) words += " from " + format_date(*decided.start);
  if (!decided.nodes.empty()) words += " on " + nodes_of(decided.nodes);
  if (decided.action) words += fmt::format(", to be {}", past_participle(*decided.action));
  return words;
}

const JsonValue& object_in(const JsonDocument& line) {
  if (!line.syntax_error().empty() || line.root().kind() != JsonValue::Kind::object)
    throw Error{"a JSON object was expected"};
  return line.root();
}

// `line` begins with `first_line`, so the format is its first field.
Heading read_heading(std::string_view line) {
  const JsonDocument document{line};
  const auto& object = object_in(document);
  Decoder decoder;
  if (const auto format = decoder.get<std::int64_t>(*object.begin()); format > current_format)
    throw Error{"it has format {}, from a later release; this one reads up to format {}", format, current_format};
  return decoder.get<Heading>(object);
}

void read_part(std::string_view line, Parts& parts, SchedulerState& state) {
  const JsonDocument document{line};
  if (object_in(document).size() != 1) throw Error{"one field was expected"};
  const auto& json = *document.root().begin();
  Decoder decoder;
  bool is_known = false;
  const auto one = [&]<typename Value>(std::string_view kind, Value& value) {
    if (kind != json.key()) return;
    value = decoder.get<Value>(json);
    is_known = true;
  };
  const auto list = [&](std::string_view kind, auto& values) {
    if (kind != json.key()) return;
    decoder.append(json, values);
    is_known = true;
  };
  for_each_part(parts, list);
  for_each_part_of_state(state, list, one);
  if (!is_known) throw Error{"'{}' is not a part of a dump", json.key()};
}

// Checks what the pass relies on, because a dump may have been edited.
void validate(const Parts& parts) {
  if (!parts.loads.empty() && parts.loads.size() != parts.nodes.size())
    throw Error{"it has {} and {}", counted(std::ssize(parts.nodes), "node"), counted(std::ssize(parts.loads), "load")};
  const auto is_valid = [](const TaskGroup& group) {
    return group.count >= 1 && group.each.procs() <= max_procs_per_job / group.count;
  };
  std::unordered_set<std::string_view> ids;
  for (const auto& job : parts.jobs) {
    if (!ids.insert(job->id).second) throw Error{"job {} is listed twice", job->id};
    if ((job->request.groups.empty() && job->unreadable.empty()) || !std::ranges::all_of(job->request.groups, is_valid))
      throw Error{"job {} must ask for 1 to {} processors", job->id, max_procs_per_job};
  }
}

// Skips any lines above the heading, such as a shell's prompt.
std::string_view find_heading(LineReader& lines, const Path& file) {
  constexpr int max_stray_lines = 100;
  for (int count = 0; count < max_stray_lines; ++count) {
    if (const auto line = trim(lines.next().value_or("")); line.starts_with(first_line)) return line;
  }
  throw Error{"{} is not from lanai dump; give the output of qstat as --jobs", file.string()};
}

}  // namespace

std::string write(const SchedulerState& state) {
  std::string text;
  for_each_part_of_state(
      state, [&](std::string_view kind, const auto& list) { write_list(text, kind, list); },
      [&](std::string_view kind, const auto& value) { text += line_of(kind, encode(value)); });
  return text;
}

std::string write(const View& view, const SchedulerState& state) {
  const auto& cluster = view.cluster();
  const Parts parts{settings_to_share(view.config()),
                    {cluster.nodes().begin(), cluster.nodes().end()},
                    cluster.loads(),
                    cluster.queues(),
                    cluster.managers(),
                    cluster.jobs(),
                    decisions_of(view)};
  auto text = encode(Heading{current_format, PACKAGE_VERSION, view.plan().now, time_zone_rule()}) + '\n';
  for_each_part(parts, [&](std::string_view kind, const auto& list) { write_list(text, kind, list); });
  return text.append(write(state)).append(last_line).append("\n");
}

SavedPass read(const Path& file) {
  LineReader lines{file};
  const auto with_line_number = [&](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      throw Error{"{}: {}{}", lines.place(), error.what(), lines.line_was_ended() ? "" : "; was the file cut short?"};
    }
  };
  SavedPass saved;
  Parts parts;
  const auto heading = find_heading(lines, file);
  with_line_number([&] { saved.heading = read_heading(heading); });
  for (auto line = lines.next(); trim(line.value_or("")) != last_line; line = lines.next()) {
    if (!line) throw Error{"{}: the last line, {}, is missing; the file was cut short", lines.place(), last_line};
    if (const auto text = trim(*line); !text.empty()) with_line_number([&] { read_part(text, parts, saved.state); });
  }
  with_line_number([&] { validate(parts); });
  saved.settings = std::move(parts.settings);
  saved.decided = std::move(parts.decided);
  saved.cluster = std::make_shared<const Snapshot>(std::make_shared<const NodeList>(std::move(parts.nodes)),
                                                   std::move(parts.queues), std::move(parts.jobs),
                                                   std::move(parts.loads), std::move(parts.managers));
  return saved;
}

std::vector<std::string> differences(const SavedPass& saved, const View& view) {
  const auto present = decisions_of(view);
  std::vector<std::string> lines;
  for (const auto& then : saved.decided) {
    if (const auto index = view.cluster().find_job(then.job); index && present[*index] != then)
      lines.push_back(fmt::format("job {} was {}, and is {}", then.job, describe_decision(then),
                                  describe_decision(present[*index])));
  }
  return lines;
}

}  // namespace lanai::dump
