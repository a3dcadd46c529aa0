#include "gridengine/cell.hpp"

#include <charconv>
#include <cmath>

#include "base/contains.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "gridengine/attributes.hpp"
#include "gridengine/gate.hpp"

namespace lanai::gridengine {
namespace {

using Settings = std::map<std::string, std::string, std::less<>>;

std::string_view setting(const Settings& settings, std::string_view name) {
  const auto found = settings.find(name);
  return found != settings.end() ? std::string_view{found->second} : "";
}

// Parses qconf's "key value" lines for several objects. A line with `name_key` begins each object.
std::map<std::string, Settings> read_objects(std::string_view text, std::string_view name_key) {
  std::map<std::string, Settings> objects;
  std::string name;
  for (const auto line : split(text, "\n")) {
    const auto [key, value] = cut(line, blanks);
    if (key == name_key) name = trim(value);
    objects[name][std::string{key}] = trim(value);
  }
  return objects;
}

std::map<std::string, Settings> show_each(const Commands& commands, const std::string& flag, const Words& names,
                                          std::string_view name_key) {
  Words words{"qconf"};
  for (const auto& name : names) words.insert(words.end(), {flag, name});
  return names.empty() ? std::map<std::string, Settings>{} : read_objects(commands.output(words), name_key);
}

rm::Record as_record(std::string name, const Settings& settings) {
  rm::Record record{std::move(name)};
  for (const auto& [key, value] : settings) {
    if (!key.starts_with('#') && !key.empty()) record.attributes.push_back({key, "", value});
  }
  return record;
}

Settings complex_values(const Settings& host) {
  Settings values;
  for (const auto each : split(setting(host, "complex_values"), ", "))
    values.emplace(cut(each, "=").first, cut(each, "=").second);
  return values;
}

// The first memory-like consumable becomes the nodes' memory. Other sizes are counted in megabytes, as NAME-MB.
Name name_on_hosts(std::string_view name, bool is_size, bool& has_memory) {
  if (is_size && contains(split("h_vmem mem_free virtual_free h_rss h_data"), name) && !std::exchange(has_memory, true))
    return resource::memory;
  if (name == "gpu" || name == "gpus" || name == "ngpus") return resource::gpus;
  return Name{std::string{name} + (is_size ? "-MB" : "")};
}

void pool_globally(std::string_view name, double amount, bool is_on_hosts_too, Consumable& consumable, Cell& cell) {
  auto& pooled = consumable.in_pool;
  pooled = Name{fmt::format("{}{}{}", name, consumable.is_size ? "-MB" : "", is_on_hosts_too ? "@global" : "")};
  cell.manager_info.add_to_pool(pooled, static_cast<Amount>(consumable.scaled(pooled, amount)));
}

void read_consumables(std::string_view table, const std::map<std::string, Settings>& values, Cell& cell) {
  bool has_memory = false;
  std::size_t gate_complexes = 0;
  for (const auto line : split(table, "\n")) {
    const auto words = split(line);  // name, shortcut, type, relation, requestable, consumable, default
    if (words.size() < 7 || line.starts_with('#')) continue;
    const auto name = words[0];
    if (name == pass_complex || name == slots_complex) ++gate_complexes;
    if (words[5] == "NO" || name == "slots" || name == slots_complex) continue;
    const auto hosts = std::ranges::count_if(
        values, [&](const auto& each) { return each.first != "global" && each.second.contains(name); });
    Consumable consumable{
        .per_job = words[5] == "JOB", .is_size = words[2] == "MEMORY", .is_exclusive = words[3] == "EXCL"};
    if (hosts > 0 && !consumable.is_exclusive)
      consumable.on_hosts = name_on_hosts(name, consumable.is_size, has_memory);
    if (hosts == 0 || hosts + 1 == std::ssize(values)) consumable.default_amount = read_number(words[6]).value_or(0);
    if (const auto amount = read_number(setting(values.at("global"), name)); amount && !consumable.is_exclusive)
      pool_globally(name, *amount, hosts > 0, consumable, cell);
    cell.consumables.emplace(name, consumable);
  }
  if (gate_complexes < 2)
    throw Error{"Grid Engine lacks the complexes {} and {}, which Lanai's gate needs", pass_complex, slots_complex};
}

// `letters` is a queue instance's state as qstat -f shows it: u is unreachable, a and A are alarms, S is subordinated.
NodeState instance_state(std::string_view letters) {
  if (letters.find('u') != std::string_view::npos) return NodeState::down;
  if (letters.find_first_not_of("aAS") != std::string_view::npos) return NodeState::offline;
  return letters.empty() ? NodeState::up : NodeState::overloaded;
}

std::string_view value_in(pugi::xml_node parent, const char* element, const char* key) {
  return parent.find_child_by_attribute(element, "name", key).text().get();
}

void add_queues(pugi::xml_node host, Node& node, Cell& cell) {
  Amount slots = 0;
  for (const auto queue : host.children("queue")) {
    node.state = std::min(node.state, instance_state(value_in(queue, "queuevalue", "state_string")));
    node.unaccounted_procs += parse_integer(value_in(queue, "queuevalue", "slots_resv")).value_or(0);
    slots +=
        std::clamp<Amount>(parse_integer(value_in(queue, "queuevalue", "slots")).value_or(0), 0, max_procs_per_job);
  }
  node.configured.add(resource::procs, std::min(slots, max_procs_per_job));
  for (const auto queue : host.children("queue")) {
    const Name name{queue.attribute("name").value()};
    if (find_queue(cell.queues, name) == nullptr) cell.queues.push_back({.name = name});
    cell.instance_slots[name.str() + "@" + node.name.str()] =
        std::clamp<Amount>(parse_integer(value_in(queue, "queuevalue", "slots")).value_or(0), 0, max_procs_per_job);
    if (instance_state(value_in(queue, "queuevalue", "state_string")) > node.state)
      cell.closed_instances.insert(name.str() + "@" + node.name.str());
  }
}

void add_node(pugi::xml_node host, const Settings& values, Cell& cell) {
  const auto measured = [&](const char* name) { return read_number(value_in(host, "hostvalue", name)).value_or(0); };
  const auto arch = value_in(host, "hostvalue", "arch_string");
  Node node{
      .name = Name{host.attribute("name").value()}, .state = NodeState::down, .arch = Name{arch == "-" ? "" : arch}};
  add_queues(host, node, cell);
  if (const auto slots = read_number(setting(values, "slots")))
    node.configured.add(resource::procs, std::min<Amount>(static_cast<Amount>(*slots) - node.configured.procs(), 0));
  for (const auto& [name, text] : values) {
    const auto known = cell.consumables.find(name);
    if (known == cell.consumables.end() && equal_ignoring_case(text, "true")) node.features.emplace_back(name);
    if (known == cell.consumables.end() || known->second.on_hosts.empty()) continue;
    const auto& consumable = known->second;
    node.configured.add(consumable.on_hosts,
                        static_cast<Amount>(consumable.scaled(consumable.on_hosts, read_number(text).value_or(0))));
  }
  if (node.configured[resource::memory] == 0)
    node.configured.add(resource::memory, static_cast<Amount>(measured("mem_total")));
  if (values.contains(pass_complex) || values.contains(slots_complex))
    cell.hosts_with_open_gate.push_back(node.name.str());
  cell.nodes.push_back(std::move(node));
}

// Parses limits such as 12:00:00,[node1=1:00:00]. The hours, minutes or seconds may be empty.
void add_time_limits(const Settings& settings, Cell& cell) {
  for (const auto* name : {"h_rt", "s_rt"}) {
    for (auto text : split(setting(settings, name), ",[] ")) {
      text = text.substr(text.find('=') + 1);
      Seconds limit{};
      for (auto fields = std::ranges::count(text, ':') + 1; fields > 0; --fields) {
        const auto [field, rest] = cut(text, ":");
        limit = std::min(limit * 60 + Seconds{static_cast<Amount>(read_number(field).value_or(0))}, forever);
        text = rest;
      }
      cell.time_limits.insert(limit);
    }
  }
}

NodeLoad read_load_values(const Settings& host, Cell& cell) {
  NodeLoad measured;
  const auto fixed = split("arch num_proc mem_total swap_total virtual_total m_socket m_core m_thread m_topology");
  for (const auto each : split(setting(host, "load_values"), ", ")) {
    const auto [name, value] = cut(each, "=");
    if (value.empty() || contains(fixed, name)) continue;
    cell.load_values.emplace(name);
    const auto number = read_number(value);
    if (!number) continue;
    if (name == "load_avg") {
      measured.load = *number;
    } else if (name == "mem_free") {
      measured.free_memory = static_cast<Amount>(*number);
    } else {
      measured.indices.push_back({Name{name}, *number});
    }
  }
  return measured;
}

void read_queue_settings(const Commands& commands, RuleReview& review, Cell& cell) {
  Words names;
  for (const auto& queue : cell.queues) names.push_back(queue.name.str());
  for (const auto& [name, settings] : show_each(commands, "-sq", names, "qname")) {
    add_time_limits(settings, cell);
    review.review_queue(as_record(name, settings));
    auto& queue = cell.cluster_queues[Name{name}];
    queue.sequence_number = parse_integer(cut(setting(settings, "seq_no"), ",").first).value_or(0);
    const auto values = setting(settings, "complex_values");
    for (const auto own : split(cut(values, "[").second, "["))
      queue.complex_value_overrides.emplace_back(cut(own, "=").first);
    if (values.find(pass_complex) != std::string_view::npos) cell.queues_with_pass.emplace_back(name);
    if (upper(setting(settings, "rerun")).find("FALSE") == std::string::npos) cell.rerunning_queues.emplace(name);
  }
}

void read_scheduler_settings(const Commands& commands, RuleReview& review, Cell& cell) {
  const auto settings = read_objects(commands.output({"qconf", "-ssconf"}), "")[""];
  review.review("scheduler", as_record("", settings));
  if (const auto maximum = parse_integer(setting(settings, "maxujobs")).value_or(0); maximum > 0) {
    cell.manager_info.rules.limits.push_back({.per = RunLimit::Per::user,
                                              .most = maximum,
                                              .origin = {Name{fmt::format("Grid Engine has maxujobs = {}", maximum)}}});
  }
}

void read_global_settings(const Commands& commands, RuleReview& review, Cell& cell) {
  const auto global = read_objects(commands.output({"qconf", "-sconf"}), "")[""];
  review.review("server", as_record("", global));
  if (equal_ignoring_case(setting(global, "jsv_url"), "none"))
    cell.warnings.emplace_back(
        "Grid Engine has no jsv_url, so it starts new jobs by itself; set that to Lanai's gridengine-jsv");
  if (contains(split(setting(global, "jsv_allowed_mod"), ", "), "l_hard"))
    cell.warnings.emplace_back(
        "Grid Engine's jsv_allowed_mod has l_hard, which lets users take their jobs past Lanai's gate");
}

}  // namespace

// Numbers from 10^11 up must be milliseconds: as seconds they would be in the year 5138 or later.
std::optional<Instant> read_time(std::string_view text) {
  constexpr std::int64_t least_in_milliseconds = 100'000'000'000;
  const auto number = parse_integer(text).value_or(0);
  return parse_epoch(number >= least_in_milliseconds ? std::to_string(number / 1000) : std::string{text});
}

std::optional<double> read_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const auto unit = end == text.end() ? std::string_view::npos : std::string_view{"kmgtKMGT"}.find(*end);
  if (error != std::errc{} || std::isnan(number) || number < 0) return std::nullopt;
  if (unit != std::string_view::npos) number *= std::pow(unit < 4 ? 1000 : 1024, (unit % 4) + 1);
  return std::min(number, static_cast<double>(largest_size));
}

double Consumable::scaled(Name name, double amount) const {
  return is_size && name != resource::memory ? amount / static_cast<double>(megabyte) : amount;
}

Seconds Cell::round_up_to_time_limit(Seconds asked) const {
  const auto limit = time_limits.lower_bound(asked);
  if (limit != time_limits.end()) return *limit;
  return time_limits.empty() ? Seconds{1} : *time_limits.rbegin() + Seconds{1};
}

Cell::Cell(const Commands& commands)
    : manager_info{.dialect = {"Grid Engine", "qrls", "", "qrls -h s", "qmod -e", false, true}} {
  const auto listing = commands.xml({"qhost", "-xml", "-q"});
  const auto hosts = listing.child("qhost").children("host");
  Words names{"global"};
  for (const auto host : hosts) {
    if (!host.child("queue").empty()) names.emplace_back(host.attribute("name").value());
  }
  std::map<std::string, Settings> values{{"global", {}}};
  std::map<std::string, NodeLoad> measured;
  RuleReview review{attribute_table()};
  for (const auto& [name, settings] : show_each(commands, "-se", names, "hostname")) {
    add_time_limits(values[name] = complex_values(settings), *this);
    measured[name] = read_load_values(settings, *this);
    review.review("host", as_record(name, settings));
  }
  read_consumables(commands.output({"qconf", "-sc"}), values, *this);
  for (const auto host : hosts) {
    if (host.child("queue").empty()) continue;
    add_node(host, values[host.attribute("name").value()], *this);
    loads.push_back(measured[host.attribute("name").value()]);
  }
  read_queue_settings(commands, review, *this);
  // qconf -spl fails if there is no parallel environment.
  const auto listed = commands.run({"qconf", "-spl"});
  const auto environments = split(listed.succeeded ? std::string_view{listed.output} : "");
  for (const auto& [name, settings] :
       show_each(commands, "-sp", {environments.begin(), environments.end()}, "pe_name")) {
    allocation_rules[name] = setting(settings, "allocation_rule");
    review.review("pe", as_record(name, settings));
  }
  read_global_settings(commands, review, *this);
  read_scheduler_settings(commands, review, *this);
  manager_info.rules.unapplied = review.rules();
}

}  // namespace lanai::gridengine
