// `lanai parameters` prints the table of maui.cfg's parameters. Its text form is the page docs/parameters.md.
#include "config/parameters/parameters.hpp"

#include <array>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/emit.hpp"
#include "config/parameters/old_names.hpp"

namespace lanai::commands {
namespace {

struct ParameterEntry {
  std::string name;
  std::string status;  // a ParameterSection's status, or "old name"
  std::string text;    // the parameter's meaning, why it is not applied, or its present name

  LANAI_FIELDS(name, status, text)
};

struct ParameterListing {
  std::vector<ParameterEntry> parameters;

  LANAI_FIELDS(parameters)
};

// The part of the page for the parameters with one kind of Support.
struct ParameterSection {
  Support support;
  std::string_view status;  // a public name: it appears in the JSON
  std::string_view heading;
  std::string_view introduction;
  std::string_view text_column;  // the heading over Parameter::text; empty to leave that column out
};

constexpr std::array parameter_sections{
    ParameterSection{Support::applied, "applied", "Applied", "Lanai reads and applies these parameters.", "Meaning"},
    ParameterSection{Support::pending, "not applied", "Not applied",
                     "Maui applies these parameters, and Lanai does not.", "Reason"},
    ParameterSection{Support::restriction, "not enforced", "Not applied, and NORMAL mode needs `--accept-unapplied`",
                     "Maui enforces these restrictions, and Lanai does not, so jobs could do what the site forbids.",
                     "Reason"},
    ParameterSection{Support::inert, "no effect", "Without effect, as in Maui",
                     "Maui accepts these parameters but never uses them, and Lanai does the same.", ""},
    ParameterSection{Support::needless, "not needed", "Not needed",
                     "These parameters tune parts of Maui that Lanai does not have.", "Reason"},
};

ParameterListing list_all_parameters() {
  ParameterListing listing;
  for (const auto& [key, parameter] : parameters_by_key()) {
    const auto* const section = std::ranges::find(parameter_sections, parameter->support, &ParameterSection::support);
    if (section == parameter_sections.end()) throw Error{"{} belongs to no section of the page", key};
    listing.parameters.push_back({key, std::string{section->status}, description_of(*parameter)});
  }
  for (const auto& [name, modern] : old_names()) listing.parameters.push_back({name, "old name", modern.key});
  return listing;
}

// Prints nothing if no parameter belongs to the section.
void print_parameter_section(const ParameterSection& section) {
  const bool has_text = !section.text_column.empty();
  const auto last_cell = [&](std::string_view text) { return has_text ? fmt::format(" {} |", text) : ""; };
  std::string rows;
  for (const auto table : {applied_parameters(), unapplied_parameters()}) {
    for (const auto& parameter : table) {
      if (parameter.support != section.support) continue;
      rows += fmt::format("| {} | {} |{}\n",
                          parameter.families == credential_families ? "any credential" : parameter.families,
                          parameter.names, last_cell(description_of(parameter)));
    }
  }
  if (rows.empty()) return;
  fmt::print("\n## {}\n\n{}\n\n| Family | Names |{}\n|---|---|{}\n{}", section.heading, section.introduction,
             last_cell(section.text_column), has_text ? "---|" : "", rows);
}

void print_old_names() {
  std::map<std::string, std::vector<std::string>> by_modern_name;
  for (const auto& [name, modern] : old_names()) {
    if (!name.ends_with("NAME") || name.starts_with("BANK")) by_modern_name[modern.key].push_back(name);
  }
  fmt::print(
      "\n## Names from Maui 3.0\n\n"
      "Lanai reads each old name as the present parameter beside it. `RMCFG.TYPE` stands for the attribute `TYPE` of\n"
      "the family `RMCFG`. Maui 3.0 numbered its resource managers, standing reservations and QOS, as in `RMTYPE[0]`;\n"
      "`RMNAME`, `SRNAME` and `QOSNAME` give a name to such a number.\n\n"
      "| Old names | Read as |\n|---|---|\n");
  for (const auto& [key, names] : by_modern_name) fmt::print("| {} | {} |\n", join(names, " "), key);
}

// The page keeps the rows of the parameter tables, each of which may cover several of the listing's entries.
void print_text(const ParameterListing& /*listing*/) {
  const auto families = split(credential_families);
  fmt::print(
      "# Parameters\n\n"
      "This page lists every parameter of `maui.cfg`, and says whether Lanai applies it. It is the output of\n"
      "`lanai parameters`. A parameter that is not set has Maui's default; `showconfig` prints the values in force.\n\n"
      "A row without a family lists plain parameters, written as `DEFERTIME 1:00:00`. A row with a family lists that\n"
      "family's attributes, written as `USERCFG[alice] MAXJOB=4`. If two rows list the same attribute of a family, "
      "the\n"
      "earlier row applies. The family \"any credential\" stands for each of\n{}.\n",
      join_as_list({families.begin(), families.end()}));
  for (const auto& section : parameter_sections) print_parameter_section(section);
  print_old_names();
}

}  // namespace

int parameters(Arguments& arguments) {
  const FormatFlags formats{arguments};
  arguments.about("The output is the reference page of maui.cfg, in Markdown. For the values in force, see showconfig.",
                  {"lanai parameters | grep DEFER"});
  arguments.parse();
  emit(list_all_parameters(), formats.chosen());
  return 0;
}

}  // namespace lanai::commands
