// The scheduler's controls, and the record of who changed what.
#pragma once

#include <string>
#include <vector>

#include "model/scheduler_state.hpp"
#include "storage/sqlite.hpp"

namespace lanai {

// All of these throw Error.
Controls load_controls(const sqlite::Database& database);
void write_controls(const sqlite::Database& database, const Controls& controls);

void write_audit_record(const sqlite::Database& database, const AuditRecord& audit_record);
// The latest, in order; one user's unless `user` is empty. It opens the file by itself, and so holds up no writer.
std::vector<AuditRecord> read_audit_records(const Path& file, const std::string& user, std::int64_t most);

}  // namespace lanai
