// lanai backup and restore. They work on the home's files, with the rights of whoever runs them.
#include "storage/backup/backup.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/os/host.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "protocol/control_report.hpp"
#include "storage/history/schema.hpp"
#include "storage/instance_lock.hpp"
#include "storage/state/schema.hpp"

namespace lanai::commands {
namespace {

namespace fs = std::filesystem;

constexpr const char* test_help = "For a daemon that runs with --test";

Path state_folder_of(const Home& home, bool is_test) {
  return home.state_folder(is_test || load_config(home.config_file).config.mode.value == ServerMode::test);
}

int say_done(bool json, const std::string& text) {
  fmt::print("{}\n", json ? to_json(ControlResult{printable(text)}) : printable(text));
  return 0;
}

// What root has made must be open to a daemon that is not root.
void hand_over(const Path& path, const struct stat& owner) {
  if (::geteuid() == 0 && ::lchown(path.c_str(), owner.st_uid, owner.st_gid) != 0 && errno != ENOENT)
    throw Error{"cannot give {} to the scheduler's user: {}", path.string(), errno_text()};
}

struct stat owner_of_state(const Path& folder) {
  struct stat facts{};
  if (::stat(state_file_in(folder).c_str(), &facts) != 0 && ::stat(folder.c_str(), &facts) != 0)
    throw Error{"cannot find {}: {}", folder.string(), errno_text()};
  return facts;
}

// Nothing while a daemon has it.
std::optional<Descriptor> try_to_lock(const Home& home) {
  try {
    return lock_home(home);
  } catch (const HomeInUse&) {
    return std::nullopt;
  }
}

}  // namespace

int backup(Arguments& arguments) {
  std::string target;
  std::string config_file;
  bool is_test = false;
  bool json = false;
  arguments.option("FOLDER", target, "A new or empty folder", Arguments::Need::required);
  arguments.option("--configfile", config_file, "The maui.cfg, which is copied too");
  arguments.flag("--test", is_test, test_help);
  arguments.flag("--json", json, "Print JSON");
  arguments.about(
      "It copies lanai.db and history.db, each as it was at one moment, and checks the copies. The daemon goes on "
      "meanwhile. Run it on the scheduler's host, as root or the daemon's user.",
      {"lanai backup /var/backups/lanai/$(date +%F)"});
  arguments.parse();
  const auto home = Home::find(config_file);
  history::back_up(state_folder_of(home, is_test), target);
  if (fs::exists(home.config_file)) fs::copy_file(home.config_file, Path{target} / home.config_file.filename());
  return say_done(json, "the backup is in " + target);
}

int restore(Arguments& arguments) {
  std::string source;
  bool is_test = false;
  arguments.option("FOLDER", source, "One that 'lanai backup' has made", Arguments::Need::required);
  arguments.flag("--test", is_test, test_help);
  arguments.about(
      "Holds, priorities, reservations, fairshare usage, statistics and the history become those of the backup, "
      "whether "
      "or not the daemon runs. What they replace is first backed up in the home. Starts and charges that are under way "
      "stay, and so does maui.cfg. Run it on the scheduler's host, as root or the daemon's user; a running daemon also "
      "wants ADMIN1.",
      {"lanai restore /var/backups/lanai/2026-12-24"});
  Client client{arguments};
  const auto folder = state_folder_of(client.home(), is_test);
  const auto owner = owner_of_state(folder);
  const history::StagedBackup staged{source, folder};
  for (const auto& each : fs::directory_iterator{history::staged_in(folder)}) hand_over(each.path(), owner);
  hand_over(history::staged_in(folder), owner);
  if (!time_written(history::file_in(source)))
    fmt::print(stderr, "WARNING:  the backup has no history.db, so the history stays as it is\n");
  const auto kept = history::keep_present(folder, wall_clock_now());
  if (auto lock = try_to_lock(client.home())) {
    const PidLock held{std::move(*lock)};
    history::restore_state(folder, {wall_clock_now(), user_name(::geteuid()), "", "restored a backup"});
    history::restore_history(folder);
    for (const auto& file : {state_file_in(folder), history::file_in(folder), client.home().lock()})
      hand_over(file, owner);
  } else {
    client.be_patient();
    client.ask<ControlResult>("/v1/restore", "{}");
  }
  return say_done(client.wants_json(),
                  fmt::format("{} is restored{}", source, kept ? "; what it replaced is in " + kept->string() : ""));
}

}  // namespace lanai::commands
