#include "openpbs/json_dump.hpp"

#include <ctime>
#include <nlohmann/json.hpp>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/os/text_file.hpp"
#include "base/text.hpp"

namespace lanai::openpbs {
namespace {

using torque::Record;

constexpr std::size_t deepest_nesting = 16;

// Takes {"Jobs": {"3.head": {"queue": "workq", "Resource_List": {"ncpus": 8}}}} record by record.
class DumpReader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  DumpReader(const Path& file, std::string_view section) : file_{file}, section_{section} {}

  std::vector<Record> records;
  bool is_openpbs = false;
  std::set<std::string> quoted_numbers;

  bool null() override { return true; }
  bool boolean(bool value) override { return add(value ? "True" : "False"); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(text); }
  bool string(string_t& value) override {
    if (keys_.size() == 4 && keys_[2] == "resources_available" && parse_real(value)) quoted_numbers.insert(keys_[3]);
    return add(value);
  }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(std::size_t /*size*/) override { return descend(); }
  bool end_array() override {
    --depth_;
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    if (keys_.size() == 1 && keys_.front() != section_)
      throw Error{R"({} has "{}" where "{}" was expected; is it the output of another command?)", file_.string(),
                  keys_.front(), section_};
    if (keys_.size() == 2) records.push_back({keys_.back()});
    keys_.emplace_back();
    return descend();
  }
  bool end_object() override {
    keys_.pop_back();
    --depth_;
    return true;
  }
  bool key(string_t& name) override {
    keys_.back() = name;
    is_openpbs = is_openpbs || name == "pbs_version";
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    throw Error{"{}: {}", file_.string(), cut(error.what(), " ").second};
  }

 private:
  bool descend() {
    if (++depth_ > deepest_nesting) throw Error{"{} is nested more than {} deep", file_.string(), deepest_nesting};
    return true;
  }

  bool add(const std::string& value) {
    if (keys_.size() < 3 || keys_[2] == "Variable_List") return true;
    auto& attributes = records.back().attributes;
    const bool is_in_list = depth_ > keys_.size();
    if (is_in_list && !attributes.empty() && attributes.back().name == keys_.back()) {
      attributes.back().value += ", " + value;
    } else {
      attributes.push_back({keys_[2], keys_.size() > 3 ? keys_[3] : "", as_server_sends_it(keys_.back(), value)});
    }
    return true;
  }

  const Path& file_;
  std::string_view section_;
  std::vector<std::string> keys_;
  std::size_t depth_ = 0;
};

// The place of the first line that begins with a brace.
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
      json += !is_value || nlohmann::json::accept(word) ? std::string{word} : fmt::format("\"{}\"", word);
    }
    text.remove_prefix(length);
  }
  return json;
}

}  // namespace

void read_json_dump(const Path& path, const ListingKind& kind, std::string text, std::set<std::string>& quoted_numbers,
                    const torque::RecordVisitor& visit) {
  blank_surroundings(text);
  if (!nlohmann::json::accept(text)) text = repaired(text);
  DumpReader reader{path, kind.json_section};
  nlohmann::json::sax_parse(text, &reader);
  if (!reader.is_openpbs)
    throw Error{"{} has no pbs_version, and so is not the JSON of an OpenPBS command", path.string()};
  quoted_numbers.merge(reader.quoted_numbers);
  std::ranges::for_each(reader.records, visit);
}

}  // namespace lanai::openpbs
