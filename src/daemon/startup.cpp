#include "daemon/startup.hpp"

#include "base/error.hpp"
#include "base/host.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "catalogue.hpp"
#include "daemon/takeover.hpp"
#include "history/schema.hpp"
#include "store/schema.hpp"

namespace lanai {
namespace {

void refuse_if_any(const std::vector<std::string>& unenforced, const DaemonOptions& options) {
  if (unenforced.empty() || options.accept_unapplied) return;
  throw Error{
      "Maui enforced these, and Lanai would not:\n  {}\nTo run without them, start lanaid with --accept-unapplied. To "
      "watch what "
      "Lanai would do, give --test.",
      join(unenforced, "\n  ")};
}

// As in Maui, the start of this host's name will do, and so will any address.
bool is_this_host(std::string_view named) {
  const auto here = local_host_name();
  return is_digit(named.front()) || named == "localhost" || here.starts_with(named) ||
         equal_ignoring_case(short_host_name(named), short_host_name(here));
}

void require(bool condition, const Origin& origin, std::string_view message) {
  if (!condition) throw Error{"{}", to_string(diagnose(origin, Severity::error, std::string{message}))};
}

}  // namespace

LoadedConfig load_daemon_config(const DaemonOptions& options) {
  auto loaded = load_config(options.home.config_file);
  std::vector<std::string> errors;
  for (const auto& diagnostic : loaded.diagnostics) {
    if (diagnostic.severity == Severity::error) errors.push_back(to_string(diagnostic));
  }
  if (!errors.empty())
    throw Error{"the configuration has {}:\n{}", counted(std::ssize(errors), "error"), join(errors, "\n")};

  auto& config = loaded.config;
  if (options.test) config.mode.value = ServerMode::test;
  require(config.mode.value == ServerMode::normal || config.mode.value == ServerMode::test, config.mode.origin,
          "the daemon runs only in NORMAL or TEST mode");
  for (const auto& manager : config.managers) {
    try {
      kind_of(manager);
    } catch (const Error& error) {
      require(false, manager.type.origin, error.what());
    }
  }
  if (config.mode.value == ServerMode::test) return loaded;
  require(config.server_host.value.empty() || is_this_host(config.server_host.value), config.server_host.origin,
          fmt::format("SERVERHOST is {}, but this host is {}", config.server_host.value, local_host_name()));
  refuse_if_any(unenforced_lines(loaded.diagnostics), options);
  return loaded;
}

void require_state_not_emptied(const Path& database) {
  const auto has_content = [](const Path& file) {
    std::error_code missing;
    return std::filesystem::file_size(file, missing) > 0 && !missing;
  };
  if (time_written(database) && !has_content(database) &&
      (has_content(database.string() + "-wal") || has_content(history::file_in(database.parent_path()))))
    throw Error{"{} is empty, though it has been in use\n{}", database.string(), advice_on_damage};
}

std::optional<migrate::Legacy> find_legacy(const DaemonOptions& options, const Config& config, Instant since) {
  const auto& home = options.home.folder;
  auto legacy = migrate::read_legacy(home / config.checkpoint_file, home / config.statistics_folder, config, since,
                                     wall_clock_now());
  if (legacy && config.mode.value == ServerMode::normal) refuse_if_any(legacy->lost, options);
  return legacy;
}

}  // namespace lanai
