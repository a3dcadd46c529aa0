#include "config/loader.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.hpp"
#include "config/lexer.hpp"
#include "config/old_names.hpp"
#include "config/readers.hpp"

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

class Loader {
 public:
  explicit Loader(LoadedConfig& result) : result_{result} {}

  void apply(std::vector<Setting> settings) {
    modernise(settings);
    for (const auto& setting : settings) {
      if (setting.name == "QOSCFG") result_.config.known_qos.emplace(setting.index);
      try {
        apply(setting);
      } catch (const SettingRefused& refusal) {
        result_.diagnostics.push_back(diagnose(setting.origin, refusal.severity, refusal.what()));
        result_.diagnostics.back().unsafe = refusal.unsafe;
      }
    }
    finish_nodes(result_.config.nodes);
    check_reservations(result_.config, result_.diagnostics);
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

  static void check_applicable(const Parameter& parameter, const Value& value) {
    const auto& setting = value.setting();
    if (parameter.sensitive) value.require_mauis_spelling();
    if (parameter.takes_brackets) return;
    if (setting.attribute.empty() && !setting.is_global()) {
      value.refuse(Severity::warning, "not applied: this holds for all partitions, so write it without an index");
    }
    if (!setting.qualifier.empty()) value.refuse(Severity::warning, "has no effect, as in Maui");
  }

  LoadedConfig& result_;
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
