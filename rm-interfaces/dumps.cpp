#include "dumps.hpp"

#include "base/error.hpp"
#include "base/text_file.hpp"
#include "openpbs/json_dump.hpp"
#include "torque/dump.hpp"

namespace lanai {
namespace {

// What has been read of a pipe could not be read again, so the name of one must say it.
bool is_json(const Path& file) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return file.extension() == ".json";
  std::string start;
  FileReader{file}.append_to(start);
  require_plain_text(start, file);
  if (start.empty()) throw Error{"{} is empty; save the output of pbsnodes in it", file.string()};
  if (start.starts_with(byte_order_mark)) start.erase(0, byte_order_mark.size());
  make_spaces_plain(start);
  const auto json = openpbs::start_of_json(start);
  return json && *json < start.find("<Data");
}

}  // namespace

std::shared_ptr<const Snapshot> read_dump(const DumpFiles& files) {
  if (is_json(files.nodes)) return openpbs::read_dump(files);
  if (!files.server.empty())
    throw Error{"{} is not read: only OpenPBS's server has something to add", files.server.string()};
  return torque::read_dump(files);
}

}  // namespace lanai
