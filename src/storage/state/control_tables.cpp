#include "storage/state/control_tables.hpp"

#include <algorithm>

namespace lanai {

Controls load_controls(const sqlite::Database& database) {
  Controls controls;
  sqlite::Statement{database, "SELECT * FROM controls"}.read(
      controls.stopped.start, controls.stopped.end, controls.stopped_by, controls.counted_since, controls.took_over);
  return controls;
}

void write_controls(const sqlite::Database& database, const Controls& controls) {
  sqlite::Statement{database,
                    "UPDATE controls SET (stopped_since, stopped_until, stopped_by, counted_since, took_over) = "
                    "(?, ?, ?, ?, ?)"}
      .run(controls.stopped.start, controls.stopped.end, controls.stopped_by, controls.counted_since,
           controls.took_over);
}

void write_audit_record(const sqlite::Database& database, const AuditRecord& audit_record) {
  sqlite::Statement{database, "INSERT INTO deeds VALUES (NULL, ?, ?, ?, ?)"}.run(audit_record.at, audit_record.user,
                                                                                 audit_record.host, audit_record.what);
}

std::vector<AuditRecord> read_audit_records(const Path& file, const std::string& user, std::int64_t most) {
  const sqlite::Database database{file, sqlite::Database::Use::read};
  const std::string wanted = user.empty() ? "?1 = ''" : "user = ?1";
  sqlite::Statement rows{database,
                         "SELECT at, user, host, what FROM deeds WHERE " + wanted + " ORDER BY number DESC LIMIT ?2"};
  rows.bind(user, most);
  std::vector<AuditRecord> audit_records;
  for (AuditRecord audit_record; rows.read(audit_record.at, audit_record.user, audit_record.host, audit_record.what);)
    audit_records.push_back(audit_record);
  std::ranges::reverse(audit_records);
  return audit_records;
}

}  // namespace lanai
