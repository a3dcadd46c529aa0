// The allocation manager.
#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

using AmType = AmConfig::Type;

AmConfig& bank(Config& config, const Value& value) {
  const auto name = value.setting().is_global() ? "" : value.setting().index;
  if (config.bank.name.empty()) config.bank.name = name;
  if (!name.empty() && name != config.bank.name)
    value.refuse(Severity::warning, "has no effect, as in Maui: only the first allocation manager is used");
  return config.bank;
}

// A bank could cancel jobs, so a line that Maui skipped stays skipped.
Sourced<AmType> bank_type(Value& value, std::string_view word) {
  const auto type = value.keyword("NONE GOLD FILE QBANK RESD", word);
  if (type == "QBANK" || type == "RESD") value.refuse_restriction(type + " is not applied: no job is charged");
  if (type == "NONE") return value.sourced(AmType::none);
  value.require_mauis_spelling();
  return value.sourced(type == "GOLD" ? AmType::gold : AmType::file);
}

void read_bank_server(Config& config, Value& value) {
  const auto text = value.word();
  const auto scheme = text.find("://");
  if (scheme == std::string::npos) value.refuse_restriction("not applied: write gold://host:port");
  const auto type = bank_type(value, upper(text.substr(0, scheme)));
  const auto rest = std::string_view{text}.substr(scheme + 3);
  const auto [host, port] =
      type.value == AmType::file ? std::pair{rest, std::string_view{}} : cut(cut(rest, "/").first, ":");
  auto& target = bank(config, value);
  const auto number = port.empty() ? target.port : parse_integer(port).value_or(0);
  if (number < 1 || number > UINT16_MAX) value.refuse(Severity::error, fmt::format("'{}' is not a port", port));
  target.type = type;
  target.host = host;
  target.port = static_cast<std::uint16_t>(number);
}

void read_charge_policy(Config& config, Value& value) {
  const auto policy =
      value.keyword("DEBITALLWC DEBITALLCPU DEBITALLPE DEBITSUCCESSFULWC DEBITSUCCESSFULCPU DEBITSUCCESSFULPE");
  auto& target = bank(config, value);
  target.charges_removed_jobs = policy.starts_with("DEBITALL");
  target.charges_cpu_time = policy.ends_with("CPU");
  if (policy.ends_with("PE")) value.report(Severity::note, "PE is charged as WC, as in Maui");
}

void read_failure_action(Config& config, Value& value) {
  using enum AmConfig::OnFailure;
  const auto flag = value.setting().old_name ? parse_boolean(value.word()) : std::nullopt;
  auto action = flag.value_or(false) ? defer : start;
  if (!flag) action = value.choice<AmConfig::OnFailure>({{"NONE", start}, {"DEFER", defer}, {"CANCEL", cancel}});
  if (action == cancel) value.require_mauis_spelling(value.word());
  bank(config, value).on_failure = value.sourced(action);
}

// No message may quote the value.
void read_key(Config& config, Value& value) {
  const auto& setting = value.setting();
  const bool is_banks = setting.index.starts_with("AM:");
  if (!is_banks && !setting.index.starts_with("DB:"))
    value.refuse(Severity::warning, "not applied: only an allocation manager or an archive is spoken to with a key");
  if (is_banks) config.bank.keys[setting.index.substr(3)] = setting.value;
  if (!is_banks) config.monitor.archive.passwords[setting.index.substr(3)] = setting.value;
}

void read_only_word(Value& value, std::string_view wanted) {
  if (!upper(value.word()).starts_with(wanted))
    value.refuse(Severity::warning, fmt::format("not applied: Gold is spoken to with {}", wanted));
}

bool is_host_name(std::string_view text) {
  return std::ranges::all_of(text, [](char each) {
    return std::isalnum(static_cast<unsigned char>(each)) != 0 || each == '.' || each == '-' || each == '_';
  });
}

}  // namespace

void finish_bank(AmConfig& bank, Diagnostics& diagnostics) {
  if (bank.type.value != AmType::gold) return;
  const auto report = [&](Severity severity, std::string_view text) -> Diagnostic& {
    return diagnostics.emplace_back(
        diagnose(bank.type.origin, severity, fmt::format("AMCFG[{}]: {}", bank.label(), text)));
  };
  if (bank.charges_cpu_time) report(Severity::note, "Gold is told the walltime, not the CPU time, as in Maui");
  if (!is_host_name(bank.host)) report(Severity::error, fmt::format("'{}' is not a host's name", bank.host));
  if (!bank.key().empty()) return;
  report(Severity::warning, fmt::format("not applied, and no job is charged: Gold's key is not given; write "
                                        "CLIENTCFG[AM:{}] CSKEY=... in maui-private.cfg",
                                        bank.label()))
      .unsafe = true;
  bank.type = {};
}

std::vector<Parameter> bank_parameters() {
  using enum Support;
  return {
      {"AMCFG", "TYPE", applied,
       [](Config& c, Value& v) {
         const auto type = bank_type(v, v.word());
         bank(c, v).type = type;
       },
       "NONE, GOLD, or FILE, which writes a line for each event."},
      {"AMCFG", "HOST", applied, [](Config& c, Value& v) { bank(c, v).host = v.word(); },
       "Gold's host, or for FILE the file, relative to the home; by default this host, or `am.log`."},
      {"AMCFG", "PORT", applied, [](Config& c, Value& v) { bank(c, v).port = v.port(); },
       "Gold's port, which is usually 7112."},
      {"AMCFG", "SERVER", applied, read_bank_server, "Those three, as `gold://host:port`."},
      {"AMCFG", "TIMEOUT", applied, [](Config& c, Value& v) { bank(c, v).timeout = v.duration(Seconds{1}); },
       "The deadline of each request."},
      {"AMCFG", "SOCKETPROTOCOL", applied, [](Config&, Value& v) { read_only_word(v, "HTTP"); }, "Only HTTP."},
      {"AMCFG", "WIREPROTOCOL", applied, [](Config&, Value& v) { read_only_word(v, "XML"); }, "Only XML."},
      {"AMCFG", "CHARGEPOLICY", applied, read_charge_policy, "DEBITALL or DEBITSUCCESSFUL, and then WC, CPU or PE."},
      {"AMCFG", "JFACTION", applied, read_failure_action,
       "For a job while the allocation manager fails: NONE starts it, or DEFER or CANCEL. CANCEL is also for a job "
       "that it refuses."},
      {"AMCFG", "FALLBACKACCOUNT", applied, [](Config& c, Value& v) { bank(c, v).fallback_account = v.word(); },
       "For a job whose own account is refused. `+suffix` is added to its own."},
      {"AMCFG", "APPENDMACHINENAME", applied, [](Config& c, Value& v) { bank(c, v).appends_machine = v.boolean(); },
       "Adds `@` and the resource manager's name to each account."},
      {"CLIENTCFG", "CSKEY", applied, read_key,
       "With `[AM:name]`, in `maui-private.cfg`: Gold's key; with `[DB:name]`, the archive's password. "
       "It is never shown."},
      {"CLIENTCFG", "CSALGO", applied, [](Config&, Value& v) { read_only_word(v, "HMAC"); }, "Only HMAC."},
  };
}

}  // namespace lanai
