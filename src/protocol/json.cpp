#include "protocol/json.hpp"

#include "base/text.hpp"

namespace lanai {

std::vector<std::string> job_field_names() {
  const auto& names = field_names_of<JobSummary>();
  return {names.begin(), names.end()};
}

Named<Cell> cells_of(const JobSummary& job, const std::vector<std::string>& names) {
  Named<Cell> cells;
  cells.reserve(names.size());
  for (const auto& wanted : names) {
    auto& cell = cells.emplace_back(wanted, Cell{}).second;
    for_each_field(job, [&](std::string_view name, const auto& value) {
      if (name == wanted) cell.json = to_json(value);
    });
    if (cell.json.empty()) throw Error{"a job has no field '{}'; it has {}", wanted, join_as_list(job_field_names())};
  }
  return cells;
}

std::string plain_text(const Cell& cell) {
  const JsonDocument document{cell.json};
  const auto& value = document.root();
  const auto word = [](const JsonValue& item) {
    return item.kind() == JsonValue::Kind::string ? std::string{item.text()} : item.json();
  };
  std::vector<std::string> words;
  if (!value.is_null() && !value.text().empty()) words.push_back(word(value));
  for (const auto& item : value)
    words.push_back((value.kind() == JsonValue::Kind::object ? std::string{item.key()} + ":" : "") + word(item));
  const auto text = join(words, ",");
  return text.empty() ? "-" : text;
}

}  // namespace lanai
