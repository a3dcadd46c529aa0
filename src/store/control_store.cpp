#include "store/control_store.hpp"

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

void write_deed(const sqlite::Database& database, const Deed& deed) {
  sqlite::Statement{database, "INSERT INTO deeds VALUES (NULL, ?, ?, ?, ?)"}.run(deed.at, deed.user, deed.host,
                                                                                 deed.what);
}

std::vector<Deed> read_deeds(const Path& file, const std::string& user, std::int64_t most) {
  const sqlite::Database database{file, sqlite::Database::Use::read};
  const std::string wanted = user.empty() ? "?1 = ''" : "user = ?1";
  sqlite::Statement rows{database,
                         "SELECT at, user, host, what FROM deeds WHERE " + wanted + " ORDER BY number DESC LIMIT ?2"};
  rows.give(user, most);
  std::vector<Deed> deeds;
  for (Deed deed; rows.read(deed.at, deed.user, deed.host, deed.what);) deeds.push_back(deed);
  std::ranges::reverse(deeds);
  return deeds;
}

}  // namespace lanai
