#include "torque/dump.hpp"

#include <pugixml.hpp>
#include <unordered_set>
#include <utility>

#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "torque/job_reader.hpp"
#include "torque/node_reader.hpp"

namespace lanai::torque {
namespace {

constexpr std::size_t max_record_bytes = 64 * megabyte;
constexpr auto npos = std::string_view::npos;

struct XmlKind {
  std::string_view element;
  std::string_view name_element;
  std::string_view command;
};

// Cuts the file into records and parses each alone, so that memory does not grow with the file. pugixml takes the
// bytes that TORQUE should have escaped as they come.
class XmlDump {
 public:
  XmlDump(const Path& path, XmlKind kind)
      : path_{path},
        kind_{kind},
        file_{path},
        open_{fmt::format("<{}>", kind.element)},
        close_{fmt::format("</{}>", kind.element)} {
    has_records_ = skip_to_data();
  }

  void read(const RecordVisitor& visit) {
    if (!has_records_) return;
    std::unordered_set<std::string> names;
    while (skip_blanks() && unread().starts_with(open_)) {
      const auto end = find(close_);
      if (end == npos) fail(fmt::format("the file ends inside a {} record; it was cut short", kind_.element));
      parse(end + close_.size());
      if (!names.insert(record_.name).second) fail(fmt::format("{} is listed twice", record_.name));
      visit(record_);
      position_ += end + close_.size();
    }
    if (unread().empty()) fail("</Data> is missing; the file was cut short");
    if (!unread().starts_with("</Data>")) fail(fmt::format("{} was expected; is this from {}?", open_, kind_.command));
    if (find("<Data>") != npos) fail("a second dump follows the first");
  }

 private:
  [[nodiscard]] std::string_view unread() const { return std::string_view{buffer_}.substr(position_); }

  bool read_more() {
    if (unread().size() > max_record_bytes) fail(fmt::format("a record is longer than {} bytes", max_record_bytes));
    discarded_ += position_;
    lines_ += static_cast<std::size_t>(std::ranges::count(std::string_view{buffer_}.substr(0, position_), '\n'));
    buffer_.erase(0, std::exchange(position_, 0));
    return file_.append_to(buffer_);
  }

  std::size_t find(std::string_view text) {
    for (std::size_t searched = 0;;) {
      if (const auto at = find_text(unread(), text, searched); at != npos) return at;
      searched = unread().size() - std::min(unread().size(), text.size());
      if (!read_more()) return npos;
    }
  }

  bool skip_blanks() {
    static const auto any_blanks = std::string{blanks}.append(non_breaking_space);
    do {
      position_ += std::min(unread().find_first_not_of(any_blanks), unread().size());
    } while (unread().size() < 16 && read_more());
    return !unread().empty();
  }

  // Returns whether there are records. With no jobs, qstat prints nothing at all.
  bool skip_to_data() {
    read_more();
    require_plain_text(buffer_, path_);
    const auto at = find("<Data");
    if (at == npos && trim(unread()).empty() && kind_.element == "Job") return false;
    if (at == npos) fail(fmt::format("there is no <Data> element; save the output of {}", kind_.command));
    position_ += at;
    const auto end = find(">");
    if (end == npos) fail("the file was cut short");
    const bool empty = unread()[end - 1] == '/';
    position_ += end + 1;
    return !empty;
  }

  void parse(std::size_t length) {
    const auto parsed = document_.load_buffer(unread().data(), length, pugi::parse_default | pugi::parse_trim_pcdata,
                                              pugi::encoding_utf8);
    if (!parsed) {
      position_ += static_cast<std::size_t>(parsed.offset);
      fail(fmt::format("malformed XML: {}", parsed.description()));
    }
    record_.name.clear();
    std::size_t used = 0;
    const auto add = [&](std::string_view name, std::string_view resource, std::string_view value) {
      if (used == record_.attributes.size()) record_.attributes.emplace_back();
      auto& attribute = record_.attributes[used++];
      // Records are much alike, and comparing costs less than assigning.
      if (attribute.name != name) attribute.name = name;
      if (attribute.resource != resource) attribute.resource = resource;
      attribute.value = value;
    };
    for (const auto child : document_.first_child().children()) {
      const std::string_view name = child.name();
      const auto first = child.first_child();
      if (first.type() != pugi::node_element) add(name, "", first.value());
      if (name == kind_.name_element) record_.name = first.value();
      for (auto part = first; !part.empty(); part = part.next_sibling()) {
        if (part.type() == pugi::node_element) add(name, part.name(), part.child_value());
      }
    }
    record_.attributes.resize(used);
    if (record_.name.empty()) fail(fmt::format("a {} record has no <{}>", kind_.element, kind_.name_element));
  }

  [[noreturn]] void fail(std::string_view what) const {
    const auto lines =
        static_cast<std::size_t>(std::ranges::count(std::string_view{buffer_}.substr(0, position_), '\n'));
    throw Error{"{}:{}: at byte {}: {}", path_.string(), lines_ + lines + 1, discarded_ + position_, what};
  }

  Path path_;
  XmlKind kind_;
  FileReader file_;
  std::string open_;
  std::string close_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t discarded_ = 0;
  std::size_t lines_ = 0;
  pugi::xml_document document_;
  Record record_;
  bool has_records_ = false;
};

bool is_assignment(std::string_view line) {
  const auto words = split(line);
  return words.size() > 1 && words[1] == "=";
}

// "Queue: name", then "    attribute = value" lines. A long value goes on after a tab.
std::vector<Queue> read_queues(const Path& path) {
  auto whole = read_text_file(path, max_record_bytes);
  make_spaces_plain(whole);
  std::vector<Record> records;
  std::string_view text = whole;
  for (int number = 1; !text.empty(); ++number) {
    const auto [line, rest] = cut_line(text);
    text = rest;
    if (trim(line).starts_with("Queue:")) {
      records.push_back({.name = std::string{trim(cut(line, ":").second)}});
    } else if (trim(line).empty() || records.empty()) {
      continue;
    } else if (is_assignment(line)) {
      const auto [name, resource] = cut(trim(cut(line, "=").first), ".");
      records.back().attributes.push_back(
          {std::string{name}, std::string{resource}, std::string{trim(cut(line, "=").second)}});
    } else if ((line.starts_with('\t') || line.starts_with(' ')) && !records.back().attributes.empty()) {
      records.back().attributes.back().value += trim(line);
    } else if (!is_prompt(line)) {
      throw Error{"{}:{}: 'attribute = value' was expected", path.string(), number};
    }
  }
  if (records.empty()) throw Error{"{}: there is no 'Queue:' line; save the output of qstat -Qf", path.string()};
  std::vector<Queue> queues;
  std::ranges::transform(records, std::back_inserter(queues), read_queue);
  return queues;
}

}  // namespace

std::shared_ptr<const Snapshot> read_dump(const DumpFiles& files) {
  XmlDump node_dump{files.nodes, {"Node", "name", "pbsnodes -x"}};  // first, as its kind has chosen this reader
  Snapshot::Jobs jobs;
  if (!files.jobs.empty()) {
    XmlDump{files.jobs, {"Job", "Job_Id", "qstat -x -t"}}.read(
        [&](const Record& record) { jobs.push_back(std::make_shared<const Job>(read_job(record))); });
  }
  const NodeReader reader{jobs};
  std::vector<Node> nodes;
  std::vector<NodeLoad> loads;
  node_dump.read([&](const Record& record) { nodes.push_back(reader.read(record, loads.emplace_back())); });
  return std::make_shared<const Snapshot>(std::make_shared<const NodeList>(std::move(nodes)),
                                          files.queues.empty() ? std::vector<Queue>{} : read_queues(files.queues),
                                          std::move(jobs), std::move(loads));
}

}  // namespace lanai::torque
