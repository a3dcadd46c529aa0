// Home: the scheduler's home folder, which holds maui.cfg, the databases and the daemon's socket. The daemon and the
// commands both find it as Maui does.
#pragma once

#include <string>

#include "base/os/file.hpp"

namespace lanai {

struct Home {
  Path folder;
  Path config_file;

  // The folder is the first of $MAUIHOMEDIR, $SERVERHOMEDIR, SERVERHOMEDIR in /etc/maui.cfg, and the built-in default.
  // The file is `config_file`, from the command line, or if that is empty, $SERVERCONFIGFILE or maui.cfg in the folder.
  static Home find(const std::string& config_file = "");

  // The folder of the databases. A daemon in TEST mode has a subfolder, so that it cannot touch the real state.
  [[nodiscard]] Path state_folder(bool test_mode) const;
  // If this folder or link exists, it holds the databases instead of the home, which may then be on NFS.
  [[nodiscard]] Path state_link() const { return folder / "lanai-state"; }
  [[nodiscard]] Path socket() const { return folder / "lanai.sock"; }
  [[nodiscard]] Path lock() const { return folder / "lanai.lock"; }
};

}  // namespace lanai
