#include "openpbs/json_dump.hpp"

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/json_text.hpp"
#include "base/os/text_file.hpp"
#include "base/text.hpp"

namespace lanai::openpbs {
namespace {

// Turns {"Jobs": {"3.head": {"queue": "workq", "Resource_List": {"ncpus": 8}}}} into one record for each job, with the
// attributes that the server itself would send.
class DumpReader {
 public:
  DumpReader(const Path& file, std::string_view section) : file_{file}, section_{section} {}

  std::vector<rm::Record> records;
  bool is_openpbs = false;
  std::set<std::string> quoted_numbers;

  // NOLINTBEGIN(misc-no-recursion): the document's depth is bounded
  void read(const JsonValue& value, bool is_in_list) {
    switch (value.kind()) {
      case JsonValue::Kind::null: break;
      case JsonValue::Kind::boolean: add(value.as_boolean() ? "True" : "False", is_in_list); break;
      case JsonValue::Kind::number: add(std::string{value.text()}, is_in_list); break;
      case JsonValue::Kind::string:
        if (keys_.size() == 4 && keys_[2] == "resources_available" && parse_real(value.text()))
          quoted_numbers.insert(keys_[3]);
        add(std::string{value.text()}, is_in_list);
        break;
      case JsonValue::Kind::list:
        for (const auto& item : value) read(item, true);
        break;
      case JsonValue::Kind::object: read_object(value, is_in_list); break;
    }
  }

 private:
  void read_object(const JsonValue& object, bool is_in_list) {
    if (keys_.size() == 1 && keys_.front() != section_)
      throw Error{R"({} has "{}" where "{}" was expected; is it the output of another command?)", file_.string(),
                  keys_.front(), section_};
    if (keys_.size() == 2) records.push_back({keys_.back()});
    for (const auto& member : object) {
      is_openpbs = is_openpbs || member.key() == "pbs_version";
      keys_.emplace_back(member.key());
      read(member, is_in_list);
      keys_.pop_back();
    }
  }
  // NOLINTEND(misc-no-recursion)

  void add(const std::string& value, bool is_in_list) {
    if (keys_.size() < 3 || keys_[2] == "Variable_List") return;
    auto& attributes = records.back().attributes;
    if (is_in_list && !attributes.empty() && attributes.back().name == keys_.back()) {
      attributes.back().value += ", " + value;
    } else {
      attributes.push_back({keys_[2], keys_.size() > 3 ? keys_[3] : "", normalize_time_value(keys_.back(), value)});
    }
  }

  const Path& file_;
  std::string_view section_;
  std::vector<std::string> keys_;  // the path to the current value: section, record, attribute, resource
};

// The offset of the first line that begins with a brace.
std::optional<std::size_t> start_of_json(std::string_view text) {
  for (auto rest = text; !rest.empty(); rest = cut_line(rest).second) {
    if (trim(cut_line(rest).first).starts_with('{')) return text.size() - rest.size();
  }
  return std::nullopt;
}

// What stands above and below the JSON, such as a shell's prompts, becomes blank, so that lines keep their numbers.
void blank_surroundings(std::string& text) {
  const auto blank = [](auto first, auto last) {
    std::replace_if(first, last, [](char each) { return each != '\n'; }, ' ');
  };
  const auto close = text.rfind("\n}");
  if (close != std::string::npos && text.find('"', close) == std::string::npos)
    blank(text.begin() + static_cast<std::ptrdiff_t>(close) + 2, text.end());
  blank(text.begin(), text.begin() + static_cast<std::ptrdiff_t>(start_of_json(text).value_or(0)));
}

// Appends the string that begins the text, and returns its length. qstat writes backslashes, control characters and
// bytes that are not UTF-8 as a job has them.
std::size_t append_repaired_string(std::string_view text, std::string& json) {
  json += '"';
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '"'; ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const auto escape = text.substr(at, 2);
    // A value that ends in a backslash must not swallow its closing quote.
    const auto after = text.substr(std::min(at + 2, text.size()), 2);
    const bool ends_value = after.substr(after.starts_with(',') ? 1 : 0, 1).find_first_of("\r\n") == 0;
    if ((escape == "\\\"" && !ends_value) || escape == "\\\\") {
      json += escape;
      ++at;
    } else if (byte == '\\') {
      json += "\\\\";
    } else {
      json += byte < ' ' || byte > '~' ? '?' : text[at];
    }
  }
  if (at < text.size()) json += '"';
  return std::min(at + 1, text.size());
}

// qstat prints whatever looks like a number without quotes, even 005 and .5, which JSON forbids.
std::string repaired(std::string_view text) {
  constexpr std::string_view punctuation = "{}[]:, \t\r\n";
  std::string json;
  json.reserve(text.size());
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.front() == '"') {
      length = append_repaired_string(text, json);
    } else if (punctuation.find(text.front()) != std::string_view::npos) {
      json += text.front();
    } else {
      const auto word = text.substr(0, std::min(text.find_first_of("{}[]:, \t\r\n\""), text.size()));
      length = word.size();
      const auto last = json.find_last_not_of(blanks);
      const bool is_value = last != std::string::npos && json[last] == ':';
      json += !is_value || JsonDocument{word}.syntax_error().empty() ? std::string{word} : fmt::format("\"{}\"", word);
    }
    text.remove_prefix(length);
  }
  return json;
}

std::unique_ptr<JsonDocument> parse_listing(const Path& file, std::string_view text) {
  std::unique_ptr<JsonDocument> document;
  try {
    document = std::make_unique<JsonDocument>(text);
    if (!document->syntax_error().empty()) document = std::make_unique<JsonDocument>(repaired(text));
  } catch (const Error&) {
    throw Error{"{} is nested more than {} deep", file.string(), JsonDocument::usual_max_depth};
  }
  if (!document->syntax_error().empty()) throw Error{"{}: {}", file.string(), document->syntax_error()};
  return document;
}

}  // namespace

void read_json_dump(const Path& path, const ListingKind& kind, std::string text, std::set<std::string>& quoted_numbers,
                    const rm::RecordVisitor& visit) {
  blank_surroundings(text);
  DumpReader reader{path, kind.json_section};
  reader.read(parse_listing(path, text)->root(), false);
  if (!reader.is_openpbs)
    throw Error{"{} has no pbs_version, and so is not the JSON of an OpenPBS command", path.string()};
  quoted_numbers.merge(reader.quoted_numbers);
  std::ranges::for_each(reader.records, visit);
}

}  // namespace lanai::openpbs
