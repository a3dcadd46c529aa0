#include "openpbs/json_dump.hpp"

#include <ctime>
#include <nlohmann/json.hpp>

#include "base/contains.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "openpbs/complex.hpp"

namespace lanai::openpbs {
namespace {

constexpr std::size_t largest_dump = std::size_t{4} << 30U;
constexpr std::size_t deepest_nesting = 16;

// qstat prints times as the clocks show them, and the library as seconds since 1970.
std::string as_library_has_it(std::string_view name, std::string value) {
  std::tm fields{};
  fields.tm_isdst = -1;
  const bool is_time = name.ends_with("time") || name == "Execution_Time";
  if (!is_time || ::strptime(value.c_str(), "%a %b %d %H:%M:%S %Y", &fields) == nullptr) return value;
  return std::to_string(std::mktime(&fields));
}

// Takes {"Jobs": {"3.head": {"queue": "workq", "Resource_List": {"ncpus": 8}}}} record by record.
class DumpReader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  DumpReader(const Path& file, std::string_view section) : file_{file}, section_{section} {}

  std::vector<Record> records;
  bool is_openpbs = false;

  bool null() override { return true; }
  bool boolean(bool value) override { return add(value ? "True" : "False"); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(text); }
  bool string(string_t& value) override { return add(value); }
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
    records.back().attributes.push_back(
        {keys_[2], keys_.size() > 3 ? keys_[3] : "", as_library_has_it(keys_.back(), value)});
    return true;
  }

  const Path& file_;
  std::string_view section_;
  std::vector<std::string> keys_;
  std::size_t depth_ = 0;
};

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

// qstat passes on whatever bytes a job's name has.
std::vector<Record> read_section(const Path& file, std::string_view section) {
  if (file.empty()) return {};
  auto text = read_text_file(file, largest_dump);
  make_spaces_plain(text);
  if (!start_of_json(text)) throw Error{"{} is not JSON, as the nodes' file is; save it with -F json", file.string()};
  blank_surroundings(text);
  if (!nlohmann::json::accept(text))
    std::ranges::replace_if(text, [](char each) { return static_cast<unsigned char>(each) > '~'; }, '?');
  DumpReader reader{file, section};
  nlohmann::json::sax_parse(text, &reader);
  if (!reader.is_openpbs)
    throw Error{"{} has no pbs_version, and so is not the JSON of an OpenPBS command", file.string()};
  return std::move(reader.records);
}

}  // namespace

std::optional<std::size_t> start_of_json(std::string_view text) {
  for (auto rest = text; !rest.empty(); rest = cut_line(rest).second) {
    if (trim(cut_line(rest).first).starts_with('{')) return text.size() - rest.size();
  }
  return std::nullopt;
}

std::shared_ptr<const Snapshot> read_dump(const DumpFiles& files) {
  const auto servers = read_section(files.server, "Server");
  return Complex{{.server = servers.empty() ? Record{} : servers.front(),
                  .queues = read_section(files.queues, "Queue"),
                  .vnodes = read_section(files.nodes, "nodes"),
                  .jobs = read_section(files.jobs, "Jobs")}}
      .reading()
      .cluster;
}

}  // namespace lanai::openpbs
