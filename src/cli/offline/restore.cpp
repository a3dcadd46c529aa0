// `lanai restore` copies a backup into the home, with the rights of whoever runs it. If a daemon is running, the daemon
// then switches to the copy; otherwise the command does so itself.
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/os/host.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/offline/state_folder.hpp"
#include "protocol/control_report.hpp"
#include "storage/backup/backup.hpp"
#include "storage/history/schema.hpp"
#include "storage/instance_lock.hpp"
#include "storage/state/schema.hpp"

namespace lanai::commands {
namespace {

// Files that root creates must belong to the daemon's user.
void give_to_owner(const Path& path, const struct stat& owner) {
  if (::geteuid() == 0 && ::lchown(path.c_str(), owner.st_uid, owner.st_gid) != 0 && errno != ENOENT)
    throw Error{"cannot give {} to the scheduler's user: {}", path.string(), errno_text()};
}

struct stat owner_of_state(const Path& folder) {
  struct stat status{};
  if (::stat(state_file_in(folder).c_str(), &status) != 0 && ::stat(folder.c_str(), &status) != 0)
    throw Error{"cannot find {}: {}", folder.string(), errno_text()};
  return status;
}

// Returns nullopt if a daemon holds the home's lock.
std::optional<Descriptor> try_to_lock(const Home& home) {
  try {
    return lock_home(home);
  } catch (const HomeInUse&) {
    return std::nullopt;
  }
}

}  // namespace

int restore(Arguments& arguments) {
  std::string source;
  bool is_test = false;
  arguments.option("FOLDER", source, "A folder that 'lanai backup' has written", Arguments::Need::required);
  arguments.flag("--test", is_test, test_flag_help);
  arguments.about(
      "Holds, priorities, reservations, fairshare usage, statistics and the history become those of the backup, "
      "whether or not the daemon is running. The present ones are first backed up in the home folder. Job starts and "
      "charges that are in progress are kept, and so is maui.cfg. Run the command on the scheduler's host, as root or "
      "as the daemon's user. If the daemon is running, you must also be in ADMIN1.",
      {"lanai restore /var/backups/lanai/2026-12-24"});
  Client client{arguments};
  const auto folder = state_folder_of(client.home(), is_test);
  const auto owner = owner_of_state(folder);
  const history::StagedBackup staged{source, folder};
  for (const auto& each : std::filesystem::directory_iterator{history::staging_folder_in(folder)})
    give_to_owner(each.path(), owner);
  give_to_owner(history::staging_folder_in(folder), owner);
  if (!modification_time(history::file_in(source)))
    fmt::print(stderr, "WARNING:  the backup has no history.db, so the history stays as it is\n");
  const auto kept = history::back_up_before_restore(folder, wall_clock_now());
  if (auto lock = try_to_lock(client.home())) {
    const PidLock held{std::move(*lock)};
    history::restore_state(folder, {wall_clock_now(), user_name(::geteuid()), "", "restored a backup"});
    history::restore_history(folder);
    for (const auto& file : {state_file_in(folder), history::file_in(folder), client.home().lock()})
      give_to_owner(file, owner);
  } else {
    client.disable_timeout();
    client.ask<ControlResult>("/v1/restore", "{}");
  }
  const auto done =
      printable(fmt::format("{} is restored{}", source, kept ? "; what it replaced is in " + kept->string() : ""));
  emit(ControlResult{done}, client.format(), Message{done + '\n'});
  return 0;
}

}  // namespace lanai::commands
