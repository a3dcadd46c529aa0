// One file of what a PBS command has printed: as XML, as JSON or plain.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file.hpp"
#include "torque/record.hpp"

namespace lanai {

// How one kind of object stands in each format.
struct ListingKind {
  std::string_view heading;       // of a plain record: "Job Id:". A node has none, and begins with its name
  std::string_view json_section;  // these three are empty where there is no such format
  std::string_view xml_element;
  std::string_view xml_name;
  std::string_view command;  // that prints it plain
};

inline constexpr ListingKind node_listing{"", "nodes", "Node", "name", "pbsnodes -a"};
inline constexpr ListingKind job_listing{"Job Id:", "Jobs", "Job", "Job_Id", "qstat -f -t"};
inline constexpr ListingKind queue_listing{"Queue:", "Queue", "", "", "qstat -Qf"};
inline constexpr ListingKind server_listing{"Server:", "Server", "", "", "qstat -Bf"};
inline constexpr ListingKind resource_listing{"Resource ", "", "", "", "qmgr -c 'list resource'"};

// It is read once, so it may be a pipe. All of these throw Error, with the file and the place in it.
class DumpFile {
 public:
  enum class Format : std::uint8_t { plain, xml, json };

  DumpFile(const Path& path, const ListingKind& kind);

  [[nodiscard]] Format format() const { return format_; }
  void read(const torque::RecordVisitor& visit);
  std::vector<torque::Record> records();
  // Once it is read: the resources that its JSON has as strings, though they look like numbers.
  [[nodiscard]] const std::set<std::string>& quoted_numbers() const { return quoted_numbers_; }

 private:
  std::string whole_text();

  Path path_;
  const ListingKind& kind_;
  FileReader file_;
  std::string start_;
  Format format_ = Format::plain;
  std::set<std::string> quoted_numbers_;
};

// None for an empty path.
std::vector<torque::Record> read_records(const Path& path, const ListingKind& kind);

// The commands print times as the clocks show them, and the servers send seconds since 1970. Other values stay.
std::string as_server_sends_it(std::string_view attribute, std::string value);

}  // namespace lanai
