#include "cli/offline/state_folder.hpp"

#include "config/loader.hpp"

namespace lanai::commands {

Path state_folder_of(const Home& home, bool is_test) {
  return home.state_folder(is_test || load_config(home.config_file).config.mode.value == ServerMode::test);
}

}  // namespace lanai::commands
