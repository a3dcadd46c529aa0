#include "offline/dump/saved_pass.hpp"

#include <unordered_set>

#include "base/contains.hpp"
#include "base/os/line_reader.hpp"
#include "base/time_zone.hpp"
#include "config/parameters/old_names.hpp"
#include "config/parameters/parameters.hpp"
#include "explain/standing.hpp"
#include "explain/wording/interventions.hpp"
#include "explain/wording/phrases.hpp"
#include "offline/dump/records.hpp"

namespace lanai::dump {
namespace {

constexpr std::int64_t present_format = 1;
constexpr std::string_view first_line = R"({"lanai_dump":)";
constexpr std::string_view last_line = R"({"end":true})";
constexpr int deepest_nesting = 16;

// All that is neither the heading nor the SchedulerState.
struct Parts {
  std::vector<Setting> settings;
  std::vector<Node> nodes;
  std::vector<NodeLoad> loads;
  std::vector<Queue> queues;
  std::vector<ManagerInfo> managers;
  Snapshot::Jobs jobs;
  std::vector<Decided> decided;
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
  auto& [jobs, nodes, reservation_records, accounts, controls, funds, runtime_histories, tallies, unwritten] = state;
  auto& [until, last_end, usage, runs] = accounts;
  auto& [earmarks, outbox] = funds;
  auto& [by_user, site] = runtime_histories;
  list("record", jobs);
  list("troubled_node", nodes);
  list("booking", reservation_records);
  one("charged_until", until);
  one("last_end", last_end);
  list("usage", usage);
  list("run", runs);
  one("controls", controls);
  list("earmark", earmarks);
  list("posting", outbox);
  list("habit", by_user);
  one("site_habit", site);
  list("tally", tallies);
  list("unwritten", unwritten);
}

std::string line_of(std::string_view kind, const Json& value) {
  return fmt::format("{{\"{}\":{}}}\n", kind, value.dump(-1, ' ', true));
}

template <typename List>
void write_list(std::string& text, std::string_view kind, const List& list) {
  std::vector<std::string> lines;
  lines.reserve(list.size());
  for (const auto& each : list) lines.push_back(line_of(kind, encode(each)));
  if constexpr (requires { typename List::hasher; }) std::ranges::sort(lines);
  for (const auto& line : lines) text += line;
}

// A line that is not understood may be a misspelt key.
bool may_be_private(const Setting& setting) {
  const bool is_known = parameters_by_key().contains(setting.key()) || old_names().contains(setting.name);
  return !is_known || contains(split("ALERTCFG ARCHIVECFG MAILSERVER"), setting.name) || setting.key() == "RMCFG.ENV";
}

// A key's line stays, as the allocation manager would be off without it.
std::vector<Setting> settings_to_share(const Config& config) {
  auto settings = config.written;
  std::erase_if(settings, may_be_private);
  for (auto& setting : settings) {
    if (setting.is_secret()) setting.value = hidden_value;
  }
  return settings;
}

std::vector<Decided> decisions_of(const View& view) {
  std::vector<Decided> all;
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    const auto [nodes, start] = placement_of(view, index);
    all.push_back({view.job(index).id, std::string{to_string(standing_of(view, index))}, view.decision(index).priority,
                   start, nodes != nullptr ? *nodes : Allocation{}});
  }
  for (const auto& [index, intervention] : view.plan().interventions) all[index].act = intervention.act;
  return all;
}

std::string in_words(const Decided& decided) {
  auto words = fmt::format("{} with priority {}", decided.state, decided.priority);
  if (decided.start) words += " from " + format_date(*decided.start);
  if (!decided.nodes.empty()) words += " on " + nodes_of(decided.nodes);
  if (decided.act) words += fmt::format(", to be {}", past_of(*decided.act));
  return words;
}

Json parse_line(std::string_view line) {
  auto json = Json::parse(
      line,
      [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
        expect(depth < deepest_nesting, "less nesting");
        return true;
      },
      false);
  expect(json.is_object(), "a JSON object");
  return json;
}

Heading read_heading(std::string_view line) {
  const auto json = parse_line(line);
  if (const auto format = decode<std::int64_t>(json.at("lanai_dump")); format > present_format)
    throw Error{"it has format {}, from a later release; this one reads up to format {}", format, present_format};
  return decode<Heading>(json);
}

void read_part(std::string_view line, Parts& parts, SchedulerState& state) {
  const auto json = parse_line(line);
  expect(json.size() == 1, "one field");
  bool is_known = false;
  const auto one = [&]<typename Value>(std::string_view kind, Value& value) {
    if (kind != json.begin().key()) return;
    value = decode<Value>(json.front());
    is_known = true;
  };
  const auto list = [&]<typename List>(std::string_view kind, List& values) {
    if (kind != json.begin().key()) return;
    values.insert(values.end(), decode<typename List::value_type>(json.front()));
    is_known = true;
  };
  for_each_part(parts, list);
  for_each_part_of_state(state, list, one);
  if (!is_known) throw Error{"'{}' is no part of a dump", json.begin().key()};
}

// A dump may have been edited, and the pass counts on these.
void require_sound(const Parts& parts) {
  if (!parts.loads.empty() && parts.loads.size() != parts.nodes.size())
    throw Error{"it has {} and {}", counted(std::ssize(parts.nodes), "node"), counted(std::ssize(parts.loads), "load")};
  const auto is_sound = [](const TaskGroup& group) {
    return group.count >= 1 && group.each.procs() <= max_procs_per_job / group.count;
  };
  std::unordered_set<std::string_view> ids;
  for (const auto& job : parts.jobs) {
    if (!ids.insert(job->id).second) throw Error{"job {} is listed twice", job->id};
    if ((job->request.groups.empty() && job->unreadable.empty()) || !std::ranges::all_of(job->request.groups, is_sound))
      throw Error{"job {} must ask for 1 to {} processors", job->id, max_procs_per_job};
  }
}

// What stands above the heading, such as a shell's prompt, is passed over.
std::string_view find_heading(LineReader& lines, const Path& file) {
  constexpr int most_stray_lines = 100;
  for (int count = 0; count < most_stray_lines; ++count) {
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
  auto text = encode(Heading{present_format, PACKAGE_VERSION, view.plan().now, time_zone_rule()}).dump() + '\n';
  for_each_part(parts, [&](std::string_view kind, const auto& list) { write_list(text, kind, list); });
  return text.append(write(state)).append(last_line).append("\n");
}

SavedPass read(const Path& file) {
  LineReader lines{file};
  const auto in_place = [&](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      throw Error{"{}: {}{}", lines.place(), error.what(), lines.line_was_ended() ? "" : "; was the file cut short?"};
    }
  };
  SavedPass saved;
  Parts parts;
  const auto heading = find_heading(lines, file);
  in_place([&] { saved.heading = read_heading(heading); });
  for (auto line = lines.next(); trim(line.value_or("")) != last_line; line = lines.next()) {
    if (!line) throw Error{"{}: the last line, {}, is missing; the file was cut short", lines.place(), last_line};
    if (const auto text = trim(*line); !text.empty()) in_place([&] { read_part(text, parts, saved.state); });
  }
  in_place([&] { require_sound(parts); });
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
      lines.push_back(fmt::format("job {} was {}, and is {}", then.job, in_words(then), in_words(present[*index])));
  }
  return lines;
}

}  // namespace lanai::dump
