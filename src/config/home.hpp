// Finds the scheduler's home as Maui does, and names what lies in it.
#pragma once

#include <string>

#include "base/os/file.hpp"

namespace lanai {

struct Home {
  Path folder;
  Path config_file;

  // `config_file` is what the command line gave, if anything.
  static Home find(const std::string& config_file = "");

  // A TEST-mode daemon keeps all that it writes apart.
  [[nodiscard]] Path state_folder(bool test_mode) const;
  // If this folder or link exists, the databases are in it, and not in the home itself.
  [[nodiscard]] Path state_link() const { return folder / "lanai-state"; }
  [[nodiscard]] Path socket() const { return folder / "lanai.sock"; }
  [[nodiscard]] Path lock() const { return folder / "lanai.lock"; }
};

}  // namespace lanai
