#include "storage/state/fund_tables.hpp"

namespace lanai {
namespace {

// Each is in the order of its table's columns, after the key.
auto with_bill_columns(auto& bill, const auto& use, auto&... first) {
  return use(first..., bill.job, bill.user, bill.account, bill.queue, bill.qos, bill.machine, bill.node_type,
             bill.procs, bill.nodes, bill.duration);
}

auto with_lien_columns(auto& key, auto& each, const auto& use) {
  return with_bill_columns(each.bill, use, key, each.created, each.since, each.stage);
}

auto with_posting_columns(auto& key, auto& each, const auto& use) {
  return with_bill_columns(each.bill, use, key, each.kind, each.run.start, each.run.end, each.cpu_rate, each.in_doubt);
}

auto with_funding_columns(auto& job, auto& funding, auto& denial, const auto& use) {
  return use(job, funding.own_account, funding.account, denial.count, denial.at, denial.is_outage, denial.account,
             denial.message, denial.needed, denial.available);
}

auto reading(sqlite::Statement& rows) {
  return [&rows](auto&... values) { return rows.read(values...); };
}

auto running(sqlite::Statement& statement) {
  return [&statement](const auto&... values) { statement.run(values...); };
}

}  // namespace

Funds load_funds(const sqlite::Database& database) {
  Funds funds;
  sqlite::Statement earmarks{database, "SELECT * FROM earmarks"};
  std::string id;
  for (Lien each; with_lien_columns(id, each, reading(earmarks));) funds.earmarks.emplace(id, each);
  sqlite::Statement outbox{database, "SELECT * FROM outbox"};
  std::int64_t number = 0;
  for (PendingTransaction each; with_posting_columns(number, each, reading(outbox));)
    funds.outbox.emplace(number, each);
  return funds;
}

void write_funds(const sqlite::Database& database, const FundChanges& changes) {
  sqlite::Statement put_lien{database, "REPLACE INTO earmarks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};
  sqlite::Statement delete_lien{database, "DELETE FROM earmarks WHERE id = ?"};
  sqlite::Statement put_posting{database,
                                "REPLACE INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};
  sqlite::Statement delete_posting{database, "DELETE FROM outbox WHERE number = ?"};
  for (const auto& [id, lien] : changes.earmarks)
    lien ? with_lien_columns(id, *lien, running(put_lien)) : delete_lien.run(id);
  for (const auto& [number, posting] : changes.outbox)
    posting ? with_posting_columns(number, *posting, running(put_posting)) : delete_posting.run(number);
}

void load_fundings(const sqlite::Database& database, const std::function<Funding&(const std::string&)>& of_job) {
  sqlite::Statement rows{database, "SELECT * FROM fundings"};
  std::string job;
  Funding funding;
  for (Denial denial; with_funding_columns(job, funding, denial, reading(rows));)
    of_job(job) = {funding.own_account, funding.account, denial.count > 0 ? std::optional{denial} : std::nullopt};
}

void write_funding(const sqlite::Database& database, const std::string& job, const Funding& funding) {
  sqlite::Statement insert{database, "INSERT INTO fundings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};
  const auto denial = funding.denial.value_or(Denial{});
  with_funding_columns(job, funding, denial, running(insert));
}

}  // namespace lanai
