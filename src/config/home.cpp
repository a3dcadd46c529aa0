#include "config/home.hpp"

#include "base/error.hpp"
#include "base/os/host.hpp"
#include "base/text.hpp"
#include "config/lexer.hpp"

namespace lanai {
namespace {

// SERVERHOMEDIR from /etc/maui.cfg; empty if it is not there.
std::string home_in_master_file() {
  const Path master = "/etc/maui.cfg";
  if (std::error_code ignored; !std::filesystem::exists(master, ignored)) return "";
  Diagnostics unused;
  std::string home;
  for (const auto& setting : lex_config(read_config_text(master), master, unused)) {
    if (setting.name == "SERVERHOMEDIR") home = cut(setting.value, blanks).first;
  }
  return home;
}

Path find_folder() {
  for (const auto* const variable : {"MAUIHOMEDIR", "SERVERHOMEDIR"}) {
    if (auto folder = environment(variable); !folder.empty()) return folder;
  }
  if (auto folder = home_in_master_file(); !folder.empty()) return folder;
  return LANAI_DEFAULT_HOME;
}

}  // namespace

Path Home::state_folder(bool test_mode) const {
  std::error_code ignored;
  const auto base =
      std::filesystem::exists(std::filesystem::symlink_status(state_link(), ignored)) ? state_link() : folder;
  return test_mode ? base / "lanai-test" : base;
}

Home Home::find(const std::string& config_file) {
  const auto folder = std::filesystem::absolute(find_folder());
  if (!config_file.empty()) return {folder, std::filesystem::absolute(config_file)};
  const auto named = environment("SERVERCONFIGFILE");
  return {folder, folder / (named.empty() ? "maui.cfg" : named)};
}

}  // namespace lanai
