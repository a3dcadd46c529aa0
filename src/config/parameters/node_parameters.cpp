// Which nodes a job gets, what they have, and what may run on each.
#include <algorithm>
#include <array>
#include <charconv>

#include "base/size.hpp"
#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

NodePolicy& node_policy(Config& config, const Value& value) {
  const auto& name = value.setting().index;
  if (name.empty()) value.refuse(Severity::warning, "has no effect without a [name] or [DEFAULT]");
  if (name == "GLOBAL") value.refuse(Severity::warning, "has no effect: GLOBAL has only GRES");
  if (name.find_first_of(", *[") != std::string::npos) {
    value.report(Severity::warning, fmt::format("'{}' is one node's name, as in Maui; write a line for each", name));
  }
  if (name == default_name.view()) return config.nodes.defaults;
  return config.nodes.named.try_emplace(Name{name}, NodePolicy{.origin = value.setting().origin}).first->second;
}

void read_node_order(Config& config, Value& value) {
  const auto word =
      value.keyword("LASTAVAILABLE FIRSTAVAILABLE MINRESOURCE FASTEST MAXBALANCE CPULOAD PRIORITY CONTIGUOUS LOCAL");
  const auto order = node_order_named(word);
  if (!order) value.refuse(Severity::warning, word + " is not applied; the default is used");
  (value.setting().is_global() ? config.nodes.order : config.nodes.order_in_partition[Name{value.setting().index}]) =
      *order;
}

void read_node_match(Config& config, Value& value) {
  bool nodes = false;
  bool procs = false;
  if (value.names().empty()) value.refuse(Severity::error, "a value is missing");
  for (const auto word : value.names()) {
    (value.keyword("EXACTNODE EXACTPROC", word.view()) == "EXACTNODE" ? nodes : procs) = true;
  }
  config.exact_node = value.sourced(nodes);
  config.exact_proc = value.sourced(procs);
}

void read_node_access(Config& config, Value& value) {
  using enum NodeAccess;
  config.nodes.access = value.sourced(value.choice<NodeAccess>(
      {{"SHARED", shared}, {"SINGLEUSER", single_user}, {"SINGLEJOB", single_job}, {"SINGLETASK", single_task}}));
}

void read_availability(Config& config, Value& value) {
  using enum Availability;
  const std::array<std::pair<std::string_view, Name>, 4> resources{
      {{"PROC", resource::procs}, {"MEM", resource::memory}, {"SWAP", resource::swap}, {"DISK", resource::disk}}};
  for (const auto& word : value.words()) {
    const auto policy = value.choice<Availability>(
        {{"COMBINED", combined}, {"DEDICATED", dedicated}, {"UTILIZED", utilised}}, "", cut(word, ":").first);
    const auto named = upper(cut(word, ":").second);
    const bool known = std::ranges::any_of(resources, [&](const auto& each) { return each.first == named; });
    if (!known && !named.empty()) {
      value.report(
          Severity::warning,
          fmt::format("'{}' stands for all resources, as in Maui; the words are PROC, MEM, SWAP and DISK", named));
    }
    for (const auto& [spelling, resource] : resources) {
      if (!known || spelling == named) config.nodes.availability[resource] = value.sourced(policy);
    }
  }
}

// 0 is off.
double read_factor(Value& value) {
  const double factor = value.real();
  if (factor < 0 || factor > 1000) value.refuse(Severity::error, "a factor is from 0 to 1000");
  return factor > 0 ? factor : 1;
}

void read_max_load(NodePolicy& policy, Value& value) {
  const double load = value.real();
  policy.max_load = load > 0 ? Maybe<double>{value.sourced(load)} : std::nullopt;
}

void read_node_limit(Config& config, Value& value) {
  using enum NodeLimit::Of;
  const auto& setting = value.setting();
  NodeLimit limit{.of = setting.attribute.ends_with("PERUSER") ? each_user : all,
                  .in_jobs = setting.attribute.starts_with("MAXJOB")};
  if (!setting.qualifier.empty()) {
    const auto [kind, queue] = cut(setting.qualifier, ":");
    if (upper(kind) != "CLASS" || queue.empty() || setting.attribute.find("PER") != std::string::npos) {
      value.refuse(Severity::warning, "has no effect; MAXJOB and MAXPROC can take [CLASS:name]");
    }
    limit.of = one_class;
    limit.queue = Name{queue};
  }
  if (setting.attribute == "MAXPEPERJOB") {
    limit.of = one_job;
    limit.in_percent = setting.value.ends_with('%');
  }
  limit.most = value.sourced(limit.of == one_job ? value.real(cut(setting.value, "%").first)
                                                 : static_cast<double>(value.integer()));
  auto& limits = node_policy(config, value).limits;
  std::erase_if(limits, [&](const NodeLimit& earlier) { return earlier.is_about_the_same(limit); });
  if (limit.most.value > 0) limits.push_back(limit);
}

// matlab:4,ansys
void read_generic(Config& config, Value& value) {
  constexpr Amount without_count = 9999;
  auto& resources = value.setting().index == "GLOBAL" ? config.nodes.licences : node_policy(config, value).resources;
  for (const auto item : split(value.setting().value, ",; ")) {
    const auto [name, text] = cut(item, ":+");
    const auto count = text.empty() ? without_count : parse_integer(text).value_or(-1);
    if (name.empty() || count < 0 || count > max_count || Name{name} == resource::procs ||
        resource::is_size(Name{name})) {
      value.refuse_restriction(fmt::format("'{}' is not applied; write name:count", item));
    }
    resources[Name{name}] = value.sourced(count);
  }
}

void read_size(Config& config, Value& value) {
  const auto& attribute = value.setting().attribute;
  const Amount size = value.integer(0, largest_size / megabyte) * megabyte;
  auto& policy = node_policy(config, value);
  if (attribute == "RADISK") {
    policy.free_disk = size;
    return;
  }
  const auto resource = attribute == "CFGSWAP" ? resource::swap : resource::disk;
  policy.resources[attribute == "CFGMEM" ? resource::memory : resource] = value.sourced(size);
}

// 'APROCS - 2*LOAD + .5 * SPEED'
void read_formula(Config& config, Value& value) {
  auto text = upper(value.setting().value);
  std::erase(text, ' ');
  NodeFormula formula;
  for (std::string_view rest = text; !rest.empty();) {
    const double sign = rest.starts_with('-') ? -1 : 1;
    if (rest.starts_with('-') || rest.starts_with('+')) rest.remove_prefix(1);
    double factor = 1;
    rest = {std::from_chars(rest.begin(), rest.end(), factor, std::chars_format::fixed).ptr, rest.end()};
    if (rest.starts_with('*')) rest.remove_prefix(1);
    const auto word = cut(rest, "+-").first;
    const auto* const term = std::ranges::find(node_term_words, word);
    if (term == node_term_words.end()) {
      value.refuse(Severity::warning, fmt::format("not applied: '{}' is none of {}", word,
                                                  join({node_term_words.begin(), node_term_words.end()}, ", ")));
    }
    formula[static_cast<NodeTerm>(term - node_term_words.begin())] += sign * factor;
    rest.remove_prefix(word.size());
  }
  node_policy(config, value).formula = formula;
}

void read_coefficient(Config& config, Value& value) {
  using enum NodeTerm;
  const auto term = value.choice<NodeTerm>({{"AVLMEMWEIGHT", free_memory},
                                            {"AVLPROCWEIGHT", free_procs},
                                            {"CFGMEMWEIGHT", memory},
                                            {"CFGPROCWEIGHT", procs},
                                            {"LOADWEIGHT", load},
                                            {"PRIOWEIGHT", priority},
                                            {"SPEEDWEIGHT", speed},
                                            {"USAGEWEIGHT", usage}},
                                           "", value.setting().attribute);
  const double coefficient = value.real();
  auto& formula = node_policy(config, value).formula;
  (formula ? *formula : formula.emplace())[term] = coefficient;
}

void read_speed(Config& config, Value& value) {
  const double speed = value.real();
  if (speed < 0.001 || speed > 100) value.refuse(Severity::warning, "has no effect: a speed is from 0.001 to 100");
  node_policy(config, value).speed = speed;
}

void read_set_policy(Config& config, Value& value) {
  using enum NodeSetRule::Policy;
  auto& rule = config.nodes.sets.rule;
  rule.value.policy =
      value.choice<NodeSetRule::Policy>({{"NONE", none}, {"ONEOF", one_of}, {"FIRSTOF", first_of}, {"ANYOF", any_of}});
  rule.origin = value.setting().origin;
}

void read_set_attribute(Config& config, Value& value) {
  using enum NodeSetRule::Attribute;
  auto& attribute = config.nodes.sets.rule.value.attribute;
  attribute =
      value.choice<NodeSetRule::Attribute>({{"FEATURE", feature}, {"PROCSPEED", proc_speed}, {"MEMORY", memory}});
  if (attribute == memory) value.report(Severity::note, "MEMORY works; in Maui it did not");
}

void read_set_choice(Config& config, Value& value) {
  using enum SetChoice;
  config.nodes.sets.choice = value.choice<SetChoice>(
      {{"MINLOSS", min_loss}, {"BESTFIT", best_fit}, {"WORSTFIT", worst_fit}, {"BESTRESOURCE", best_resource}});
}

std::vector<Parameter> choice_of_nodes() {
  using enum Support;
  return {
      {.names = "NODEALLOCATIONPOLICY",
       .read = read_node_order,
       .text = "LASTAVAILABLE, FIRSTAVAILABLE, MINRESOURCE, FASTEST, MAXBALANCE, CPULOAD or PRIORITY. An index names a "
               "partition.",
       .takes_brackets = true},
      {"", "JOBNODEMATCHPOLICY", applied, read_node_match,
       "EXACTNODE gives `nodes=N` N distinct nodes; EXACTPROC gives `ppn=P` nodes of exactly P processors."},
      {"", "NODEACCESSPOLICY", applied, read_node_access, "SHARED, SINGLEUSER, SINGLEJOB or SINGLETASK."},
      {"", "ENABLEMULTIREQJOBS", applied, [](Config& c, Value& v) { c.multi_part_jobs = v.sourced(v.boolean()); },
       "Allows requests such as `nodes=1:ppn=2+2:ppn=1`."},
      {"", "ENABLEMULTINODEJOBS", applied,
       [](Config& c, Value& v) { c.nodes.multi_node_jobs = v.sourced(v.boolean()); },
       "FALSE puts all of a job's tasks on one node."},
      {"", "NODESETPOLICY", applied, read_set_policy,
       "ONEOF or FIRSTOF keeps a job in one set, and ANYOF in their union."},
      {"", "NODESETATTRIBUTE", applied, read_set_attribute, "What a set's nodes share: FEATURE, PROCSPEED or MEMORY."},
      {"", "NODESETLIST", applied, [](Config& c, Value& v) { c.nodes.sets.rule.value.names = v.names(); },
       "The sets; by default all that the nodes have."},
      {"", "NODESETPRIORITYTYPE", applied, read_set_choice,
       "Which adequate set is taken: BESTFIT, WORSTFIT, BESTRESOURCE or MINLOSS."},
      {"", "NODESETTOLERANCE", applied, [](Config& c, Value& v) { c.nodes.sets.tolerance = std::max(v.real(), 0.0); },
       "The fraction by which a set's speeds or sizes may exceed its least."},
      {"", "NODESETDELAY", applied,
       [](Config& c, Value& v) { c.nodes.sets.binding = v.duration(Seconds{-1}) > Seconds{0}; },
       "0 makes sets a preference, and any other time makes them binding."},
      {"", "USEMACHINESPEED", applied, [](Config& c, Value& v) { c.nodes.scale_walltime = v.boolean(); },
       "Divides a walltime by the SPEED of the job's slowest node."},
      {"", "NODEAVAILABILITYPOLICY", applied, read_availability,
       "Whether requests (DEDICATED), measurements (UTILIZED) or both (COMBINED) say what is free; each may add "
       "`:PROC`, "
       "`:MEM`, `:SWAP` or `:DISK`."},
      {"", "NODEUNTRACKEDLOADFACTOR", applied,
       [](Config& c, Value& v) { c.nodes.untracked_load_factor = std::max(v.real(), 0.0); },
       "Processors lost for each unit of load beyond that of known jobs."},
      {"", "NODEMAXLOAD", applied, [](Config& c, Value& v) { read_max_load(c.nodes.defaults, v); },
       "Every node's MAXLOAD."},
      {"", "NODELOADPOLICY", applied,
       [](Config& c, Value& v) { c.nodes.load_limits_procs = v.keyword("ADJUSTSTATE ADJUSTPROCS") == "ADJUSTPROCS"; },
       "At MAXLOAD, ADJUSTSTATE closes a node. ADJUSTPROCS offers only the processors that are left below it."},
      {"", "NODECPUOVERCOMMITFACTOR", applied, [](Config& c, Value& v) { c.nodes.proc_overcommit = read_factor(v); },
       "Multiplies each node's processors. TORQUE refuses a start beyond its `np`."},
      {"", "NODEMEMOVERCOMMITFACTOR", applied, [](Config& c, Value& v) { c.nodes.memory_overcommit = read_factor(v); },
       "Multiplies each node's memory and swap."},
      {"", "FEATUREPARTITIONHEADER", applied, [](Config& c, Value& v) { c.nodes.partition_header = v.word(); },
       "A feature that begins so names the node's partition."},
      {"", "FEATURENODETYPEHEADER", applied, [](Config& c, Value& v) { c.nodes.type_header = v.word(); },
       "A feature that begins so gives the node's NODETYPE."},
      {"", "FEATUREPROCSPEEDHEADER", applied,
       [](Config& c, Value& v) { c.nodes.speed_header = cut(v.word(), "$").first; },
       "A feature that begins so, and goes on with a number, gives its PROCSPEED."},
  };
}

}  // namespace

std::vector<Parameter> node_parameters() {
  using enum Support;
  auto all = choice_of_nodes();
  all.insert(
      all.end(),
      {
          {"NODECFG", "PARTITION", applied, [](Config& c, Value& v) { node_policy(c, v).partition = Name{v.word()}; },
           "The node's partition; by default DEFAULT."},
          {"NODECFG", "FEATURES", applied, [](Config& c, Value& v) { node_policy(c, v).features = v.names(); },
           "Features besides those that PBS lists."},
          {"NODECFG", "GRES RESOURCES", applied, read_generic,
           "Counted resources, as `name:count,...`. Those of `NODECFG[GLOBAL]` are the whole cluster's."},
          {"NODECFG", "CFGMEM CFGSWAP CFGDISK RADISK", applied, read_size,
           "Megabytes, in place of what the node reports. RADISK is free disk."},
          {.families = "NODECFG",
           .names = "MAXJOB MAXPROC MAXJOBPERUSER MAXPROCPERUSER MAXPEPERJOB",
           .read = read_node_limit,
           .text = "On what runs on the node. The first two can take `[CLASS:name]`, and the last a percentage.",
           .takes_brackets = true},
          {"NODECFG", "MAXLOAD", applied, [](Config& c, Value& v) { read_max_load(node_policy(c, v), v); },
           "The load at which it takes no more work."},
          {"NODECFG", "FRAME", applied, [](Config& c, Value& v) { node_policy(c, v).frame = v.integer(); },
           "The row in which `showstate` draws it,"},
          {"NODECFG", "SLOT", applied, [](Config& c, Value& v) { node_policy(c, v).slot = v.integer(); },
           "and its place in that row."},
          {"NODECFG", "SPEED", applied, read_speed, "Relative to 1."},
          {"NODECFG", "PROCSPEED", applied, [](Config& c, Value& v) { node_policy(c, v).proc_speed = v.integer(); },
           "In MHz."},
          {"NODECFG", "NODETYPE", applied, [](Config& c, Value& v) { node_policy(c, v).type = Name{v.word()}; },
           "The allocation manager is told that of a job's first node."},
          {"NODECFG", "PRIORITY", applied, [](Config& c, Value& v) { node_policy(c, v).priority = v.integer(); },
           "Its rank under NODEALLOCATIONPOLICY PRIORITY, unless it has"},
          {"NODECFG", "PRIORITYF", applied, read_formula,
           "a sum such as `'APROCS - 2*LOAD'`, of CPROCS, CMEM, CSWAP, CDISK, APROCS, AMEM, ASWAP, ADISK, LOAD, "
           "JOBCOUNT, "
           "USAGE, SPEED, PRIORITY, PREF and RESAFFINITY."},
          {"NODECFG",
           "AVLMEMWEIGHT AVLPROCWEIGHT CFGMEMWEIGHT CFGPROCWEIGHT LOADWEIGHT PRIOWEIGHT SPEEDWEIGHT USAGEWEIGHT",
           applied, read_coefficient, "Each sets one term of PRIORITYF."},
      });
  return all;
}

void finish_nodes(NodeConfig& nodes) {
  const auto& defaults = nodes.defaults;
  for (auto& [name, policy] : nodes.named) {
    const auto inherit = [&, &own = policy](auto field) {
      if (!(own.*field)) own.*field = defaults.*field;
    };
    std::apply([&](auto... fields) { (inherit(fields), ...); },
               std::tuple{&NodePolicy::partition, &NodePolicy::type, &NodePolicy::speed, &NodePolicy::proc_speed,
                          &NodePolicy::priority, &NodePolicy::formula, &NodePolicy::free_disk, &NodePolicy::max_load});
    if (policy.features.empty()) policy.features = defaults.features;
    policy.resources.insert(defaults.resources.begin(), defaults.resources.end());
    for (const auto& limit : defaults.limits) {
      const auto is_own = [&](const NodeLimit& own) { return own.is_about_the_same(limit); };
      if (std::ranges::none_of(policy.limits, is_own)) policy.limits.push_back(limit);
    }
  }
}

}  // namespace lanai
