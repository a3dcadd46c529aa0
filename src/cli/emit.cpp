#include "cli/emit.hpp"

#include "base/text.hpp"

namespace lanai::commands {

FormatFlags::FormatFlags(Arguments& arguments, OffersCsv offers_csv) {
  if (offers_csv == OffersCsv::yes) arguments.flag("--csv", csv_, "Print CSV");
  arguments.flag("--json", json_, "Print JSON");
}

void FormatFlags::add_format_option(Arguments& arguments) {
  arguments.option("--format", name_, "The output format. Only json is accepted, which is the same as --json");
}

Format FormatFlags::chosen() const {
  if (!name_.empty() && lower(name_) != "json")
    throw Error{"--format={} is not applied; the only format is json", name_};
  const bool is_json = json_ || !name_.empty();
  if (is_json && csv_) throw Error{"give one of --csv and --json"};
  if (is_json) return Format::json;
  return csv_ ? Format::csv : Format::text;
}

}  // namespace lanai::commands
