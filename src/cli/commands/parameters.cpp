// The table of parameters, as the reference page or as JSON.
#include "config/parameters/parameters.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "config/parameters/old_names.hpp"
#include "protocol/json.hpp"

namespace lanai::commands {
namespace {

struct Section {
  std::string_view status;
  std::string_view heading;
  std::string_view column;
};

// In the order of Support.
constexpr std::array<Section, 5> sections{{
    {"applied", "Applied", "Meaning"},
    {"not applied", "Not applied", "Because"},
    {"not enforced", "Not applied, and NORMAL mode needs `--accept-unapplied`", "Because"},
    {"no effect", "Without effect, as in Maui", ""},
    {"not needed", "Not needed", "Because"},
}};

const Section& section_of(const Parameter& parameter) {
  return sections.at(static_cast<std::size_t>(parameter.support));
}

void print_json() {
  std::vector<ParameterReport> all;
  for (const auto& [key, parameter] : parameters_by_key()) {
    all.push_back({key, std::string{section_of(*parameter).status}, std::string{parameter->text}});
  }
  for (const auto& [name, modern] : old_names()) all.push_back({name, "old name", modern.key});
  fmt::print("{{\"parameters\":{}}}\n", to_json(all));
}

void print_section(const Section& section) {
  const bool explained = !section.column.empty();
  fmt::print("\n## {}\n\n| Family | Names |{}\n|---|---|{}\n", section.heading,
             explained ? fmt::format(" {} |", section.column) : "", explained ? "---|" : "");
  for (const auto table : {applied_parameters(), unapplied_parameters()}) {
    for (const auto& parameter : table) {
      if (&section_of(parameter) != &section) continue;
      fmt::print("| {} | {} |{}\n", parameter.families == credential_families ? "any credential" : parameter.families,
                 parameter.names, explained ? fmt::format(" {} |", parameter.text) : "");
    }
  }
}

void print_page() {
  fmt::print(
      "# Parameters\n\n"
      "This page is the output of `lanai parameters`. Defaults are Maui's. Where two rows name an attribute of one\n"
      "family, the earlier row holds. \"Any credential\" is {}.\n",
      join_as_list([] {
        const auto families = split(credential_families);
        return std::vector<std::string>{families.begin(), families.end()};
      }()));
  for (const auto& section : sections) print_section(section);
  std::map<std::string, std::vector<std::string>> by_modern_name;
  for (const auto& [name, modern] : old_names()) {
    if (!name.ends_with("NAME") || name.starts_with("BANK")) by_modern_name[modern.key].push_back(name);
  }
  fmt::print(
      "\n## Names from Maui 3.0\n\nRMNAME, SRNAME and QOSNAME give a name to an index.\n\n| Old | Read as "
      "|\n|---|---|\n");
  for (const auto& [key, names] : by_modern_name) fmt::print("| {} | {} |\n", join(names, " "), key);
}

}  // namespace

int parameters(Arguments& arguments) {
  bool json = false;
  arguments.flag("--json", json, "Print JSON");
  arguments.about("It prints the reference page, in Markdown. For the values in force, see showconfig.",
                  {"lanai parameters | grep DEFER"});
  arguments.parse();
  json ? print_json() : print_page();
  return 0;
}

}  // namespace lanai::commands
