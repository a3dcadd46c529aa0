#include "gridengine/listing.hpp"

#include <ctime>

#include "common/index_ranges.hpp"

namespace lanai::gridengine {
namespace {

std::optional<Instant> utc_time(const char* text) {
  std::tm fields{};
  if (::strptime(text, "%Y-%m-%dT%H:%M:%S", &fields) == nullptr) return std::nullopt;
  return from_epoch(::timegm(&fields));
}

void add_tasks(pugi::xml_node parent, std::vector<Task>& tasks) {
  for (const auto entry : parent.children("job_list")) {
    const std::string number = entry.child_value("JB_job_number");
    Task task{.id = number,
              .number = number,
              .state = entry.child_value("state"),
              .is_pending = std::string_view{entry.attribute("state").value()} == "pending",
              .instance = parent.child("name") ? parent.child_value("name") : entry.child_value("queue_name"),
              .slots = entry.child("slots").text().as_int(),
              .started = utc_time(entry.child_value("JAT_start_time"))};
    if (!entry.child("tasks")) tasks.push_back(task);
    for (const auto index : read_indexes(entry.child_value("tasks"), TooManyIndexes::truncate)) {
      task.id = fmt::format("{}[{}]", number, index);
      tasks.push_back(task);
    }
  }
}

}  // namespace

std::vector<Task> list_tasks(const pugi::xml_document& listing) {
  const auto root = listing.child("job_info");
  if (!root) throw Error{"qstat printed no list of jobs"};
  std::vector<Task> tasks;
  add_tasks(root.child("queue_info"), tasks);
  for (const auto instance : root.child("queue_info").children("Queue-List")) add_tasks(instance, tasks);
  add_tasks(root.child("job_info"), tasks);
  return tasks;
}

}  // namespace lanai::gridengine
