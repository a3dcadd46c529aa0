#include "daemon/monitor/alerts/alerter.hpp"

#include "base/os/host.hpp"
#include "base/text.hpp"
#include "daemon/monitor/alerts/notifications.hpp"
#include "protocol/json_codec.hpp"

namespace lanai::alerts {
namespace {

// Before what the alert is about.
std::string_view noun_of(const AlertRule& rule) {
  const auto when = lower(rule.when);
  const auto is_of = [&](const std::string& word) {
    return when.starts_with(word) || when.starts_with("lanai_" + word + "_");
  };
  if (is_of("job")) return "job ";
  if (is_of("node")) return "node ";
  return is_of("manager") ? "resource manager " : "the ";
}

// What a webhook is sent.
struct Notice {
  std::int64_t episode = 0;
  std::string alert;
  std::string state;  // raised, cleared
  std::string about;
  std::string user;
  double value = 0;
  std::string detail;
  std::int64_t since = 0;
  std::string host;
  std::string subject;
  std::string text;

  LANAI_FIELDS(episode, alert, state, about, user, value, detail, since, host, subject, text)
};

// In one pass, so that a job's name cannot bring words of its own to fill in.
std::string filled(std::string_view form, const Notice& notice) {
  const Named<std::string> words{{"{alert}", notice.alert},
                                 {"{state}", notice.state},
                                 {"{about}", notice.about},
                                 {"{user}", notice.user},
                                 {"{value}", fmt::format("{:g}", notice.value)},
                                 {"{detail}", notice.detail},
                                 {"{since}", format_date(from_epoch(notice.since))},
                                 {"{host}", notice.host}};
  std::string text;
  while (!form.empty()) {
    const auto word = std::ranges::find_if(words, [&](const auto& each) { return form.starts_with(each.first); });
    text += word != words.end() ? std::string_view{word->second} : form.substr(0, 1);
    form.remove_prefix(word != words.end() ? word->first.size() : 1);
  }
  return printable(text);
}

}  // namespace

Alerter::Alerter(const sqlite::Database& database) : database_{database}, events_{database} {
  sqlite::Statement rows{database,
                         "SELECT number, alert, about, user, since, detail FROM episodes WHERE cleared IS NULL"};
  std::string alert;
  for (AlertInstance each;
       rows.read(each.number, alert, each.finding.about, each.finding.user, each.since, each.finding.detail);)
    episodes_[alert][each.finding.about] = each;
}

std::vector<ProgramCall> Alerter::review(const Observation& observation) {
  const auto& rules = observation.status.config->monitor.alerts.rules;
  // An alert that has left the configuration, or has become another, clears by the ways that it had.
  std::erase_if(episodes_, [&](const auto& entry) {
    const auto& [name, episodes] = entry;
    const auto present = std::ranges::find(rules, name, &AlertRule::name);
    const auto known = rules_.find(name);
    if (present != rules.end() && (known == rules_.end() || known->second.when == present->when)) return false;
    for (const auto& [about, episode] : episodes)
      clear(known != rules_.end() ? known->second : AlertRule{name}, episode, observation);
    return true;
  });
  rules_.clear();
  Gauges gauges{observation};
  inspector_.follow(observation);
  for (const auto& rule : rules) {
    rules_.emplace(rule.name, rule);
    if (auto findings = inspector_.find(rule, gauges)) review(rule, std::move(*findings), observation);
  }
  return std::exchange(calls_, {});
}

Named<std::int64_t> Alerter::episodes(const AlertConfig& config) const {
  Named<std::int64_t> counts;
  for (const auto& rule : config.rules) {
    const auto known = episodes_.find(rule.name);
    const auto is_raised = [](const auto& entry) { return entry.second.number != 0; };
    counts.emplace_back(rule.name, known != episodes_.end() ? std::ranges::count_if(known->second, is_raised) : 0);
  }
  return counts;
}

void Alerter::review(const AlertRule& rule, std::vector<Finding> findings, const Observation& observation) {
  auto& present = episodes_[rule.name];
  auto before = std::exchange(present, {});
  for (auto& finding : findings) {
    for (auto* text : {&finding.about, &finding.user, &finding.detail}) *text = printable(*text);
    const auto [entry, is_new] = present.try_emplace(finding.about);
    if (!is_new) continue;
    const auto earlier = before.extract(finding.about);
    auto& episode = entry->second = earlier ? earlier.mapped() : AlertInstance{.since = observation.now};
    if (episode.number != 0) continue;
    episode.finding = std::move(finding);
    if (observation.now >= episode.since + rule.lasting.value_or(Seconds{})) raise(rule, episode, observation);
  }
  for (const auto& [about, episode] : before) clear(rule, episode, observation);
}

void Alerter::raise(const AlertRule& rule, AlertInstance& episode, const Observation& observation) {
  const auto& finding = episode.finding;
  sqlite::Statement insert{database_, "INSERT INTO episodes VALUES (NULL, ?, ?, ?, ?, NULL, ?) RETURNING number"};
  insert.give(rule.name, finding.about, finding.user, episode.since, finding.detail);
  insert.read_one(episode.number);
  announce(rule, episode, "raised", observation);
}

void Alerter::clear(const AlertRule& rule, const AlertInstance& episode, const Observation& observation) {
  if (episode.number == 0) return;
  sqlite::Statement{database_, "UPDATE episodes SET cleared = ? WHERE number = ?"}.run(observation.now, episode.number);
  announce(rule, episode, "cleared", observation);
}

void Alerter::announce(const AlertRule& rule, const AlertInstance& episode, std::string_view state,
                       const Observation& observation) {
  const auto& config = *observation.status.config;
  const auto& [about, user, value, detail] = episode.finding;
  const bool is_raised = state == "raised";
  history::Event event{observation.now, "alert", state, about, user, is_raised ? rule.name + ": " + detail : rule.name};
  if (noun_of(rule) == "node ") event.nodes = {cut(about, " ").first};
  events_.add(event);
  if (config.mode.value != ServerMode::normal) return;
  Notice notice{episode.number, printable(rule.name),    std::string{state}, about, user, value,
                detail,         to_epoch(episode.since), local_host_name()};
  // Whatever the site's words, a clearing must not read like a second alarm.
  const auto form =
      rule.subject.value_or(fmt::format("[{{host}}] Alert {{alert}} {{state}} for {}{{about}}", noun_of(rule)));
  const bool tells_state = is_raised || form.find("{state}") != std::string::npos;
  notice.subject = (tells_state ? "" : "Cleared: ") + filled(form, notice);
  const auto usual = fmt::format("Alert {{alert}} is {{state}} for {}{{about}}. {} {{since}}: {{detail}}.",
                                 noun_of(rule), is_raised ? "Since" : "When it began, at");
  notice.text = filled(rule.text.value_or(usual), notice);
  if (const auto program = rule.program.value_or(""); !program.empty()) {
    calls_.push_back(
        {Path{config.programs.folder} / program,
         {notice.state, notice.alert, about, user, fmt::format("{:g}", value), notice.subject, notice.text},
         config.programs.timeout});
  }
  if (const auto url = rule.webhook.value_or(""); !url.empty())
    keep_letter(database_,
                {.address = url, .subject = notice.subject, .body = to_json(notice), .made = observation.now});
  for (const auto& address : rule.mail.value_or(std::vector<std::string>{}))
    keep_letter(database_, {0, true, address, notice.subject, notice.text, observation.now});
}

}  // namespace lanai::alerts
