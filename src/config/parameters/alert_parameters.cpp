// Alerts, and where they are sent.
#include "base/contains.hpp"
#include "base/text.hpp"
#include "config/metric_names.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

AlertRule& alert(Config& config, const Value& value) {
  const auto& setting = value.setting();
  if (setting.index.empty()) value.refuse(Severity::error, "an alert needs a name: ALERTCFG[name]");
  auto& rules = config.monitor.alerts.rules;
  const auto found = std::ranges::find(rules, setting.index, &AlertRule::name);
  return found != rules.end() ? *found : rules.emplace_back(AlertRule{setting.index, setting.origin});
}

void read_when(Config& config, Value& value) {
  const auto word = value.word();
  const bool is_condition = condition_named(upper(word)).has_value();
  if (!is_condition && !metric_named(lower(word))) {
    std::vector<std::string_view> known;
    std::ranges::transform(all_conditions(), std::back_inserter(known), &ConditionInfo::word);
    std::ranges::transform(all_metrics(), std::back_inserter(known), &MetricInfo::name);
    const auto meant = nearest(word.find('_') != std::string::npos ? lower(word) : upper(word), known);
    value.refuse(Severity::error, fmt::format("'{}' is no condition, and no metric that an alert can watch{}", word,
                                              meant ? fmt::format("; the nearest is {}", *meant) : ""));
  }
  auto& rule = alert(config, value);
  rule.when = is_condition ? upper(word) : lower(word);
  rule.origin = value.setting().origin;
}

void read_match(Config& config, Value& value) {
  std::map<std::string, std::string> labels;
  for (const auto item : split(value.setting().value, ", ")) {
    const auto [label, wanted] = cut(item, ":=");
    if (wanted.empty()) value.refuse(Severity::error, fmt::format("'{}' is not label:value", item));
    labels[lower(label)] = wanted;
  }
  alert(config, value).labels = std::move(labels);
}

// NONE undoes what ALERTCFG[DEFAULT] says.
std::string unless_none(Value& value) { return upper(value.setting().value) == "NONE" ? "" : value.setting().value; }

// No message may quote it, as it often is a secret.
void read_webhook(Config& config, Value& value) {
  auto url = unless_none(value);
  if (!url.empty() && !url.starts_with("http://") && !url.starts_with("https://"))
    value.refuse(Severity::error, "it must begin with http:// or https://");
  alert(config, value).webhook = std::move(url);
}

std::string mail_address(const Value& value, std::string_view text) {
  if (!is_plain_ascii(text) || text.find_first_of("<>(){}\"; ") != std::string_view::npos)
    value.refuse(Severity::error, fmt::format("'{}' is not a mail address", text));
  return std::string{text};
}

void read_mail(Config& config, Value& value) {
  const auto list = unless_none(value);
  std::vector<std::string> addresses;
  for (const auto each : split(list, ", ")) addresses.push_back(mail_address(value, each));
  alert(config, value).mail = std::move(addresses);
}

void read_mail_server(Config& config, Value& value) {
  auto url = value.word();
  if (url.find("://") == std::string::npos) url.insert(0, "smtp://");
  if (!url.starts_with("smtp://") && !url.starts_with("smtps://"))
    value.refuse(Severity::error, "write host, host:port, smtp://host:port or smtps://host:port");
  config.monitor.alerts.mail_server = std::move(url);
}

std::string wording(Value& value) {
  constexpr std::string_view known = "alert state about user value detail since host";
  const auto& text = value.setting().value;
  for (auto rest = cut(text, "{").second; rest.find('}') != std::string_view::npos; rest = cut(rest, "{").second) {
    if (const auto word = cut(rest, "}").first; !contains(split(known), word))
      value.report(Severity::warning, fmt::format("{{{}}} stays as it is; the words filled in are {}", word, known));
  }
  return text;
}

// Empty for a label that can have any.
std::string_view values_of(std::string_view label, std::optional<Metric> metric) {
  if (label == "state")
    return metric == Metric::nodes ? "idle running busy draining drained down"
                                   : "running starting suspended reserved idle blocked deferred held";
  static const std::map<std::string_view, std::string_view> others{{"kind", "job standing administrative"},
                                                                   {"cause", "waiting dependency"},
                                                                   {"about", "job node queue"},
                                                                   {"of", "pass manager response"}};
  return others.contains(label) ? others.at(label) : "";
}

// Empty if it can be applied.
std::string fault_of(const AlertRule& rule) {
  if (rule.when.empty()) return "it needs WHEN=, with a condition or a metric";
  const auto metric = metric_named(rule.when);
  const auto& condition = info_on(condition_named(rule.when).value_or(Condition{}));
  const bool has_bound = rule.above || rule.below;
  if (metric && !has_bound) return "a metric needs ABOVE= or BELOW=";
  if (!metric && has_bound && !condition.above && !condition.below) return rule.when + " takes no ABOVE= or BELOW=";
  const auto labels = metric ? info_on(*metric).labels : condition.labels();
  for (const auto& [label, wanted] : rule.labels) {
    if (!contains(split(labels), label))
      return fmt::format("{} has no label '{}'; it has {}", rule.when, label, labels.empty() ? "none" : labels);
    if (const auto values = values_of(label, metric); !values.empty() && !contains(split(values), wanted))
      return fmt::format("its {} is never '{}', but one of {}", label, wanted, values);
  }
  return "";
}

void inherit_defaults(AlertRule& rule, const AlertRule& usual) {
  for (const auto part : {&AlertRule::program, &AlertRule::webhook, &AlertRule::subject, &AlertRule::text}) {
    if (!(rule.*part)) rule.*part = usual.*part;
  }
  if (!rule.mail) rule.mail = usual.mail;
  if (!rule.lasting) rule.lasting = usual.lasting;
  const auto condition = condition_named(rule.when);
  if (!condition) return;
  const auto& info = info_on(*condition);
  if (!rule.lasting) rule.lasting = info.lasting;
  if (!rule.above && !rule.below) std::tie(rule.above, rule.below) = std::tie(info.above, info.below);
}

}  // namespace

void finish_alerts(AlertConfig& alerts, Diagnostics& diagnostics) {
  const auto complain = [&](const AlertRule& rule, std::string_view fault) {
    diagnostics.push_back(diagnose(rule.origin, Severity::error, fmt::format("ALERTCFG[{}]: {}", rule.name, fault)));
  };
  AlertRule usual;
  if (const auto found = std::ranges::find(alerts.rules, "DEFAULT", &AlertRule::name); found != alerts.rules.end()) {
    usual = std::move(*found);
    alerts.rules.erase(found);
  }
  if (!usual.when.empty() || usual.above || usual.below || !usual.labels.empty())
    complain(usual, "it says how alerts are sent; one with WHEN, MATCH, ABOVE or BELOW needs a name of its own");
  for (auto& rule : alerts.rules) {
    if (const auto fault = fault_of(rule); !fault.empty()) complain(rule, fault);
    inherit_defaults(rule, usual);
  }
}

std::vector<Parameter> alert_parameters() {
  using enum Support;
  return {
      {"ALERTCFG", "WHEN", applied, read_when, "A condition, such as JOBIDLE, or a metric."},
      {"ALERTCFG", "MATCH", applied, read_match, "Labels that it must have: `state:down,class:batch`."},
      {"ALERTCFG", "ABOVE", applied, [](Config& c, Value& v) { alert(c, v).above = v.real(); },
       "The alert is for values above this."},
      {"ALERTCFG", "BELOW", applied, [](Config& c, Value& v) { alert(c, v).below = v.real(); }, "Or below this."},
      {"ALERTCFG", "FOR", applied, [](Config& c, Value& v) { alert(c, v).lasting = v.duration(); },
       "How long that must last. This and the next five may be given for all, in `[DEFAULT]`."},
      {"ALERTCFG", "PROGRAM", applied, [](Config& c, Value& v) { alert(c, v).program = unless_none(v); },
       "A program to run, relative to TOOLSDIR, or NONE."},
      {"ALERTCFG", "WEBHOOK", applied, read_webhook, "A URL to post JSON to, or NONE. `showconfig` hides it."},
      {"ALERTCFG", "MAIL", applied, read_mail, "Addresses, parted by commas, or NONE."},
      {"ALERTCFG", "SUBJECT", applied, [](Config& c, Value& v) { alert(c, v).subject = wording(v); },
       "In quotes, with words such as `{about}` to fill in."},
      {"ALERTCFG", "TEXT", applied, [](Config& c, Value& v) { alert(c, v).text = wording(v); }, "Likewise."},
      {"", "ALERTINTERVAL", applied, [](Config& c, Value& v) { c.monitor.alerts.interval = v.duration(Seconds{1}); },
       "Between checks of the alerts; by default 30 s."},
      {"", "MAILSERVER", applied, read_mail_server, "The SMTP server for alerts; by default this host."},
      {"", "MAILFROM", applied, [](Config& c, Value& v) { c.monitor.alerts.mail_from = mail_address(v, v.word()); },
       "Their sender; by default `lanai@` this host."},
  };
}

}  // namespace lanai
