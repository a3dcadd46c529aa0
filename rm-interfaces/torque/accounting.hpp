// The server's accounting log: "12/25/2026 10:32:15;E;7.head;user=alice ...". OpenPBS writes the same.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/os/file.hpp"
#include "model/job.hpp"
#include "model/manager_config.hpp"
#include "torque/record.hpp"

namespace lanai::torque {

struct LogLine {
  char type = 0;
  std::string_view id;
  std::string_view message;
  bool hides_another =
      false;  // a server that dies while it writes leaves half a record, with the next on the same line
};

bool opens_a_record(std::string_view text);
std::optional<LogLine> split_log_line(std::string_view line);
void read_log_attributes(std::string_view message, std::vector<Attribute>& attributes);
Credentials logged_credentials(const Record& record);

Path accounting_folder(const ManagerConfig& config);
// Reads what a logged job asked for and was given. May throw Error.
using RunReader = std::function<void(const Record&, Job&)>;
void read_logged_run(const Record& record, Job& job);
// From the day files since then. Garbled lines are passed over. Throws Error if the folder cannot be read.
std::vector<Job> read_ended_jobs(const Path& folder, Instant since, const RunReader& read_run = read_logged_run);

}  // namespace lanai::torque
