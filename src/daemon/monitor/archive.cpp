#include "daemon/monitor/archive.hpp"

#include <mysql.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai::history {
namespace {

constexpr std::string_view archive_table = R"sql(
  CREATE TABLE IF NOT EXISTS `{}` (
    cluster VARCHAR(64) NOT NULL,
    job VARCHAR(255) NOT NULL,
    started BIGINT NOT NULL,
    submitted BIGINT NOT NULL,
    ended BIGINT NOT NULL,
    name TEXT NOT NULL,
    user_name TEXT NOT NULL,
    group_name TEXT NOT NULL,
    account TEXT NOT NULL,
    class TEXT NOT NULL,
    qos TEXT NOT NULL,
    project TEXT NOT NULL,
    walltime BIGINT NOT NULL,
    suspended BIGINT NOT NULL,
    procs BIGINT NOT NULL,
    speed DOUBLE NOT NULL,
    nodes MEDIUMTEXT NOT NULL,
    memory_asked BIGINT NOT NULL,
    memory_used BIGINT NOT NULL,
    cpu_time BIGINT,
    exit_status BIGINT,
    outcome VARCHAR(16) NOT NULL,
    remark TEXT NOT NULL,
    PRIMARY KEY (cluster, job, started),
    KEY (ended)
  ) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin)sql";

struct ArchiveCell {
  std::string_view column;
  std::optional<std::string> value;  // none for NULL
  int max_characters = 0;            // the server cuts the value to this length; 0 for no limit
};
using ArchiveRow = std::vector<ArchiveCell>;

// The columns are listed here, and not taken from RunRecord's description, because Lanai never alters a site's table.
// Long texts are cut, since a run that the server refused would hold up all later runs.
ArchiveRow archive_row(const std::string& cluster, const RunRecord& run) {
  constexpr int max_text = 4000;
  const auto number = [](auto value) { return fmt::format("{}", value); };
  return {{"cluster", printable(cluster), 64},
          {"job", printable(run.job), 255},
          {"started", number(to_epoch(run.started))},
          {"submitted", number(to_epoch(run.submitted))},
          {"ended", number(to_epoch(run.ended))},
          {"name", printable(run.name), max_text},
          {"user_name", printable(run.user), max_text},
          {"group_name", printable(run.group), max_text},
          {"account", printable(run.account), max_text},
          {"class", printable(run.queue), max_text},
          {"qos", printable(run.qos), max_text},
          {"project", printable(run.project), max_text},
          {"walltime", number(run.walltime.count())},
          {"suspended", number(run.suspended.count())},
          {"procs", number(run.procs)},
          {"speed", number(run.speed)},
          {"nodes", printable(run.nodes)},
          {"memory_asked", number(run.memory_asked)},
          {"memory_used", number(run.memory_used)},
          {"cpu_time", run.cpu_time ? std::optional{number(run.cpu_time->count())} : std::nullopt},
          {"exit_status", run.exit_status ? std::optional{number(*run.exit_status)} : std::nullopt},
          {"outcome", run.outcome},
          {"remark", printable(run.remark), max_text}};
}

std::string archive_insert(const std::string& table) {
  std::vector<std::string> assignments;
  for (const auto& cell : archive_row("", {})) {
    assignments.push_back(cell.max_characters == 0
                              ? fmt::format("`{}` = ?", cell.column)
                              : fmt::format("`{}` = LEFT(?, {})", cell.column, cell.max_characters));
  }
  return fmt::format("REPLACE INTO `{}` SET {}", table, join(assignments, ", "));
}

class ArchiveConnection {
 public:
  explicit ArchiveConnection(const ArchiveConfig& config) {
    if (!server_) throw Error{"out of memory"};
    const auto seconds = static_cast<unsigned>(std::min<std::int64_t>(config.timeout.count(), 86'400));
    for (const auto option : {MYSQL_OPT_CONNECT_TIMEOUT, MYSQL_OPT_READ_TIMEOUT, MYSQL_OPT_WRITE_TIMEOUT})
      mysql_options(server_.get(), option, &seconds);
    const unsigned off = 0;  // with LOCAL INFILE, the server could read any file of this host
    mysql_options(server_.get(), MYSQL_OPT_LOCAL_INFILE, &off);
    const unsigned protocol = config.socket.empty() ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET;
    mysql_options(server_.get(), MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(server_.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
    // Use TLS if the server offers it. By default, Connector/C 3.3 uses none, and 3.4 refuses a server without it.
    const my_bool uses_tls = config.socket.empty() ? 1 : 0;
    const my_bool requires_certificate = 0;
    mysql_options(server_.get(), MYSQL_OPT_SSL_ENFORCE, &uses_tls);
    mysql_options(server_.get(), MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &requires_certificate);
    const auto password = config.passwords.find(config.name.value);
    if (mysql_real_connect(server_.get(), config.socket.empty() ? config.host.c_str() : "localhost",
                           config.user.c_str(), password != config.passwords.end() ? password->second.c_str() : "",
                           config.database.c_str(), config.port,
                           config.socket.empty() ? nullptr : config.socket.c_str(), 0) == nullptr)
      throw Error{"{}", mysql_error(server_.get())};
  }

  void execute(std::string_view text) {
    if (mysql_real_query(server_.get(), text.data(), text.size()) != 0) throw Error{"{}", mysql_error(server_.get())};
  }

  // Prepares the statement that run() executes. Returns false if the statement's table does not exist.
  bool prepare(const std::string& text) {
    constexpr unsigned no_such_table = 1146;
    statement_.reset(mysql_stmt_init(server_.get()));
    if (!statement_) throw Error{"{}", mysql_error(server_.get())};
    if (mysql_stmt_prepare(statement_.get(), text.data(), text.size()) == 0) return true;
    if (mysql_stmt_errno(statement_.get()) == no_such_table) return false;
    throw Error{"{}", mysql_stmt_error(statement_.get())};
  }

  void run(ArchiveRow row) {
    std::vector<MYSQL_BIND> values;
    for (auto& cell : row) {
      auto& text = cell.value;
      auto& value = values.emplace_back();
      value.buffer_type = text ? MYSQL_TYPE_STRING : MYSQL_TYPE_NULL;
      value.buffer = text ? text->data() : nullptr;
      value.buffer_length = text ? text->size() : 0;
    }
    if (mysql_stmt_bind_param(statement_.get(), values.data()) != 0 || mysql_stmt_execute(statement_.get()) != 0)
      throw Error{"{}", mysql_stmt_error(statement_.get())};
  }

 private:
  std::unique_ptr<MYSQL, decltype(&mysql_close)> server_{mysql_init(nullptr), mysql_close};
  std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> statement_{nullptr, mysql_stmt_close};
};

}  // namespace

std::string archive_mark(const ArchiveConfig& config) {
  return fmt::format("archive {} {} {}.{}", config.name.value,
                     config.socket.empty() ? fmt::format("{}:{}", config.host, config.port) : config.socket,
                     config.database, config.table);
}

void send_to_archive(const ArchiveConfig& config, std::span<const NumberedRun> runs) {
  ArchiveConnection server{config};
  const auto insert = archive_insert(config.table);
  if (!server.prepare(insert)) {
    server.execute(fmt::format(archive_table, config.table));
    if (!server.prepare(insert)) throw Error{"the table {} was made, and is gone", config.table};
  }
  server.execute("START TRANSACTION");
  for (const auto& each : runs) server.run(archive_row(config.name.value, each.run));
  server.execute("COMMIT");
}

}  // namespace lanai::history
