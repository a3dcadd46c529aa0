// `lanai backup` reads the home's files directly, with the rights of whoever runs it.
#include "storage/backup/backup.hpp"

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/emit.hpp"
#include "cli/offline/state_folder.hpp"
#include "protocol/control_report.hpp"

namespace lanai::commands {

int backup(Arguments& arguments) {
  std::string target;
  std::string config_file;
  bool is_test = false;
  arguments.option("FOLDER", target, "Where to put the backup: a new or empty folder", Arguments::Need::required);
  arguments.option("--configfile", config_file, "The maui.cfg, which is copied too");
  arguments.flag("--test", is_test, test_flag_help);
  const FormatFlags formats{arguments};
  arguments.about(
      "The command makes consistent copies of lanai.db and history.db, and checks them. The daemon keeps running "
      "meanwhile. Run it on the scheduler's host, as root or as the daemon's user.",
      {"lanai backup /var/backups/lanai/$(date +%F)"});
  arguments.parse();
  const auto home = Home::find(config_file);
  history::back_up(state_folder_of(home, is_test), target);
  if (std::filesystem::exists(home.config_file))
    std::filesystem::copy_file(home.config_file, Path{target} / home.config_file.filename());
  const auto done = printable("the backup is in " + target);
  emit(ControlResult{done}, formats.chosen(), Message{done + '\n'});
  return 0;
}

}  // namespace lanai::commands
