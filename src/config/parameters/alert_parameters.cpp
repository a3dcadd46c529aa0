// The parameters that define alerts (ALERTCFG) and say where their notifications are sent.
#include "base/contains.hpp"
#include "base/text.hpp"
#include "config/metric_names.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

// The rule that the setting's index names, which is created if need be.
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

// Empty for NONE, with which one alert turns off what ALERTCFG[DEFAULT] sets.
std::string unless_none(Value& value) { return upper(value.setting().value) == "NONE" ? "" : value.setting().value; }

// No message may quote the URL, which often contains a secret token.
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

// A subject or text, with a warning for each {placeholder} that is not known.
std::string message_template(Value& value) {
  constexpr std::string_view known = "alert state about user value detail since host";
  const auto& text = value.setting().value;
  for (auto rest = cut(text, "{").second; rest.find('}') != std::string_view::npos; rest = cut(rest, "{").second) {
    if (const auto word = cut(rest, "}").first; !contains(split(known), word))
      value.report(Severity::warning, fmt::format("{{{}}} stays as it is; the words filled in are {}", word, known));
  }
  return text;
}

// The values that a label can have, separated by spaces; empty if it can have any.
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

// Why the rule is invalid; empty if it is valid.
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

void inherit_defaults(AlertRule& rule, const AlertRule& defaults) {
  for (const auto part : {&AlertRule::program, &AlertRule::webhook, &AlertRule::subject, &AlertRule::text}) {
    if (!(rule.*part)) rule.*part = defaults.*part;
  }
  if (!rule.mail) rule.mail = defaults.mail;
  if (!rule.lasting) rule.lasting = defaults.lasting;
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
  AlertRule defaults;
  if (const auto found = std::ranges::find(alerts.rules, "DEFAULT", &AlertRule::name); found != alerts.rules.end()) {
    defaults = std::move(*found);
    alerts.rules.erase(found);
  }
  if (!defaults.when.empty() || defaults.above || defaults.below || !defaults.labels.empty())
    complain(defaults, "it says how alerts are sent; one with WHEN, MATCH, ABOVE or BELOW needs a name of its own");
  for (auto& rule : alerts.rules) {
    if (const auto fault = fault_of(rule); !fault.empty()) complain(rule, fault);
    inherit_defaults(rule, defaults);
  }
}

std::vector<Parameter> alert_parameters() {
  using enum Trait;
  const auto alertcfg = [](std::string_view name, Reader read, std::string_view text) {
    return attribute_row("ALERTCFG", name, read, text).with({confidential});
  };
  return all_with(
      lanai_only,
      {
          alertcfg("WHEN", read_when,
                   "What the alert watches: a condition, such as JOBIDLE, or a metric, such as `lanai_nodes`."),
          alertcfg("MATCH", read_match, "Limits the alert to what has these labels, as in `state:down,class:batch`."),
          alertcfg(
              "ABOVE", [](Config& c, Value& v) { alert(c, v).above = v.real(); },
              "Raises the alert when the watched value is above this."),
          alertcfg(
              "BELOW", [](Config& c, Value& v) { alert(c, v).below = v.real(); },
              "Raises the alert when the watched value is below this."),
          alertcfg(
              "FOR", [](Config& c, Value& v) { alert(c, v).lasting = v.duration(); },
              "How long the condition must hold before the alert is raised. `ALERTCFG[DEFAULT]` can set FOR, "
              "PROGRAM, WEBHOOK, MAIL, SUBJECT and TEXT for all alerts."),
          alertcfg(
              "PROGRAM", [](Config& c, Value& v) { alert(c, v).program = unless_none(v); },
              "A program to run for each notification, relative to TOOLSDIR; or NONE.")
              .with({file_only}),
          alertcfg("WEBHOOK", read_webhook,
                   "A URL to which each notification is posted as JSON; or NONE. `showconfig` hides it.")
              .with({file_only, secret}),
          alertcfg("MAIL", read_mail, "Addresses to which each notification is mailed, separated by commas; or NONE."),
          alertcfg(
              "SUBJECT", [](Config& c, Value& v) { alert(c, v).subject = message_template(v); },
              "The notification's subject, in quotes. Placeholders such as `{about}` are filled in."),
          alertcfg(
              "TEXT", [](Config& c, Value& v) { alert(c, v).text = message_template(v); },
              "The notification's text, in quotes, with the same placeholders as SUBJECT."),
          plain_row(
              "ALERTINTERVAL", [](Config& c, Value& v) { c.monitor.alerts.interval = v.duration(Seconds{1}); },
              "The time between checks of the alerts.")
              .shown([](const Config& c) { return c.monitor.alerts.interval; }),
          plain_row("MAILSERVER", read_mail_server, "The SMTP server that sends alerts' mail; by default this host.")
              .with({file_only, confidential}),
          plain_row(
              "MAILFROM", [](Config& c, Value& v) { c.monitor.alerts.mail_from = mail_address(v, v.word()); },
              "The sender's address in alerts' mail; by default `lanai@` and this host's name."),
      });
}

}  // namespace lanai
