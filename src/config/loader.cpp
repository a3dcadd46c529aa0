#include "config/loader.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "config/lexer.hpp"
#include "config/old_names.hpp"
#include "config/parameters.hpp"
#include "config/value.hpp"

namespace lanai {
namespace {

// Names that real files carry, which are too far from the working one to be guessed.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> misspelt_names{
    {{"CLASSCFG.FLAGS", "JOBFLAGS"},
     {"QOSCFG.FLAGS", "QFLAGS"},
     {"ENFORCERESOURCELIMITS", "RESOURCELIMITPOLICY"},
     {"ADMIN_HOST", "ADMINHOSTS"},
     {"SERVICECAP", "SERVICEWCAP"}}};

const Parameter* find_parameter(const Setting& setting) {
  const auto entry = parameters_by_key().find(setting.key());
  return entry != parameters_by_key().end() ? entry->second : nullptr;
}

std::optional<std::string_view> working_spelling(const Setting& setting) {
  for (const auto& [slip, meant] : misspelt_names) {
    if (slip == setting.key()) return meant;
  }
  std::vector<std::string_view> candidates;
  for (const auto& [key, parameter] : parameters_by_key()) {
    const auto [name, attribute] = cut(key, ".");
    if (setting.attribute.empty()) candidates.push_back(name);
    if (!setting.attribute.empty() && name == setting.name) candidates.push_back(attribute);
  }
  return nearest(setting.attribute.empty() ? setting.name : setting.attribute, candidates);
}

std::string line_to_write(const Setting& setting) {
  const auto [name, index] = cut(cut(setting.label, " ").first, "[");
  const auto head = upper(name) + (index.empty() ? "" : "[") + std::string{index};
  if (setting.attribute.empty() || setting.old_name) return fmt::format("{} {}", head, setting.value);
  return fmt::format("{} {}={}", head, setting.attribute, setting.value);
}

// The standing reservations that need more than Lanai has. Half of one would be worse than none.
std::set<std::string> unapplied_reservations(const std::vector<Setting>& settings) {
  struct Traits {
    bool permanent = false;
    bool named_nodes = false;
    bool plain = true;
  };
  std::map<std::string, Traits> all;
  for (const auto& setting : settings) {
    const auto* parameter = find_parameter(setting);
    if (setting.name != "SRCFG" || parameter == nullptr) continue;
    auto& traits = all[setting.index];
    if (setting.attribute == "PERIOD") traits.permanent = upper(setting.value) == "INFINITY";
    if (setting.attribute == "HOSTLIST") traits.named_nodes = true;
    if (parameter->support == Support::restriction) traits.plain = false;
    const auto has_modifier = [](std::string_view entry) {
      return entry.starts_with('!') || std::string_view{"*!=-"}.find(entry.back()) != std::string_view::npos;
    };
    if (parameter->grants_rights && std::ranges::any_of(split(setting.value, ",:| "), has_modifier)) {
      traits.plain = false;
    }
  }
  std::set<std::string> names;
  for (const auto& [name, traits] : all) {
    if (!traits.permanent || !traits.named_nodes || !traits.plain) names.insert(name);
  }
  return names;
}

class Loader {
 public:
  explicit Loader(LoadedConfig& result) : result_{result} {}

  void apply(std::vector<Setting> settings) {
    modernise(settings);
    unapplied_reservations_ = unapplied_reservations(settings);
    for (const auto& setting : settings) {
      if (setting.name == "QOSCFG") result_.config.known_qos.emplace(setting.index);
      try {
        apply(setting);
      } catch (const SettingRefused& refusal) {
        result_.diagnostics.push_back(diagnose(setting.origin, refusal.severity, refusal.what()));
        result_.diagnostics.back().unsafe = refusal.unsafe;
      }
    }
  }

 private:
  void apply(const Setting& setting) {
    Value value{setting, result_.diagnostics};
    const auto* parameter = find_parameter(setting);
    if (parameter == nullptr) {
      const auto meant = working_spelling(setting);
      value.refuse(Severity::warning, "unknown, and has no effect, as in Maui" +
                                          (meant ? fmt::format("; the working spelling is {}", *meant) : ""));
    }
    if (parameter->support != Support::applied) report_unapplied(*parameter, value);
    check_applicable(*parameter, value);
    parameter->read(result_.config, value);
    if (!setting.misspelling.empty()) {
      value.report(Severity::note, fmt::format("applied; Maui skipped it for {}", setting.misspelling));
    }
  }

  [[noreturn]] static void report_unapplied(const Parameter& parameter, Value& value) {
    Config unused;
    parameter.read(unused, value);
    if (parameter.support == Support::inert) value.refuse(Severity::warning, "has no effect, as in Maui");
    if (parameter.support == Support::needless) {
      value.refuse(Severity::note, fmt::format("not applied, and not needed: {}", parameter.text));
    }
    const auto message = fmt::format("not applied: {}", parameter.text);
    if (parameter.support == Support::restriction) value.refuse_restriction(message);
    value.refuse(Severity::warning, message);
  }

  void check_applicable(const Parameter& parameter, Value& value) const {
    const auto& setting = value.setting();
    if (setting.name == "SRCFG" && unapplied_reservations_.contains(setting.index)) {
      Config unused;
      parameter.read(unused, value);
      value.refuse_restriction(fmt::format("not applied: {}", parameters_by_key().at("SRCFG.DAYS")->text));
    }
    if (parameter.grants_rights && !setting.misspelling.empty()) {
      value.refuse(Severity::warning, fmt::format("has no effect: Maui skipped it for {}, and it grants rights; to "
                                                  "apply it, write this in column 1: {}",
                                                  setting.misspelling, line_to_write(setting)));
    }
    const bool global =
        setting.index.empty() || setting.index == "0" || setting.index == "ALL" || setting.index == default_name.view();
    if (setting.attribute.empty() && !global) {
      value.refuse(Severity::warning, "not applied: there are no partitions or reservation buckets");
    }
    if (!setting.qualifier.empty() && setting.attribute != "MAXJOB" && setting.attribute != "MAXPROC") {
      value.refuse(Severity::warning, "has no effect, as in Maui");
    }
  }

  LoadedConfig& result_;
  std::set<std::string> unapplied_reservations_;
};

// Files in the order they were first mentioned, then lines.
void sort_by_place(Diagnostics& diagnostics, const Path& main_file) {
  std::vector<Name> files{Name{main_file.string()}};
  for (const auto& diagnostic : diagnostics) {
    if (std::ranges::count(files, diagnostic.file) == 0) files.push_back(diagnostic.file);
  }
  std::ranges::stable_sort(diagnostics, {}, [&](const Diagnostic& diagnostic) {
    return std::pair{std::ranges::find(files, diagnostic.file) - files.begin(), diagnostic.line};
  });
}

void read_private_file(const Path& main_file, std::vector<Setting>& settings, Diagnostics& diagnostics) {
  const auto file = main_file.parent_path() / (main_file.stem().string() + "-private" + main_file.extension().string());
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return;
  try {
    for (auto& setting : lex_config(read_config_text(file), file, diagnostics)) {
      if (setting.name == "CLIENTCFG") {
        settings.push_back(std::move(setting));
      } else {
        diagnostics.push_back(diagnose(setting.origin, Severity::warning, "only CLIENTCFG is read from this file"));
      }
    }
  } catch (const Error& error) {
    diagnostics.push_back({Name{file.string()}, 0, Severity::warning, error.what()});
  }
}

}  // namespace

LoadedConfig parse_config(std::string_view text, const Path& file) {
  LoadedConfig result;
  auto settings = lex_config(text, file, result.diagnostics);
  read_private_file(file, settings, result.diagnostics);
  Loader{result}.apply(std::move(settings));
  if (const auto manager = result.config.manager(); manager.type.value == "SIM" && manager.node_file.empty()) {
    result.diagnostics.push_back(diagnose(manager.type.origin, Severity::error, "TYPE=SIM needs a NODEFILE"));
  }
  sort_by_place(result.diagnostics, file);
  return result;
}

LoadedConfig load_config(const Path& file) {
  try {
    return parse_config(read_config_text(file), file);
  } catch (const Error& error) {
    return {.diagnostics = {{Name{file.string()}, 0, Severity::error, error.what()}}};
  }
}

}  // namespace lanai
