// The tables of the dealings with the allocation manager.
#pragma once

#include <functional>

#include "model/funds.hpp"
#include "storage/sqlite.hpp"

namespace lanai {

Funds load_funds(const sqlite::Database& database);
void write_funds(const sqlite::Database& database, const FundChanges& changes);

// These belong to the jobs' records.
void load_fundings(const sqlite::Database& database, const std::function<Funding&(const std::string&)>& of_job);
void write_funding(const sqlite::Database& database, const std::string& job, const Funding& funding);

}  // namespace lanai
