// Compares what has been charged and counted with what really ran, once all jobs have ended.
#pragma once

#include "faults/server.hpp"
#include "support/paper_bank.hpp"

namespace lanai::test {

struct Books {
  const Ledger& ledger;
  const std::vector<RunRecord>& runs;  // all that went to the history
  const PaperBank* bank;               // null if there is none
};

// A running job that is left out of a list is taken to have ended, so it is then charged, and counted, in parts. One
// that began and ended unseen is looked for by its time, and so can be missed then, or if a clock is wrong.
inline void audit_job(World& world, const UnrulyServer::Entry& entry, const Books& books) {
  const auto& id = entry.job.id;
  const bool may_be_in_parts = world.struck.has(Fault::partial_lists);
  const auto check_count = [&](std::ptrdiff_t count, std::string_view what) {
    world.require(count <= 1 || may_be_in_parts, fmt::format("job {} is {} twice", id, what));
    world.require(count > 0 || !entry.ended_running || may_be_in_parts || world.struck.has(Fault::clock_jumps),
                  fmt::format("job {} is never {}", id, what));
  };
  check_count(
      std::ranges::count_if(books.runs, [&](const auto& run) { return run.job == id && run.outcome != "requeued"; }),
      "counted");
  if (books.bank == nullptr) return;
  // A part ends by the daemon's clock, and a run begins by the server's.
  const bool clocks_mix = may_be_in_parts && world.struck.has(Fault::clock_jumps);
  std::vector<Window> charged;
  for (const auto& each : books.bank->runs) {
    if (each.first.first != id) continue;
    const auto repeats = [&](Window other) {
      return other == each.second || (other.meets(each.second) && !clocks_mix);
    };
    world.require(std::ranges::none_of(charged, repeats), fmt::format("job {} is charged twice for one time", id));
    charged.push_back(each.second);
  }
  check_count(std::ssize(charged), "charged");
}

inline void audit(World& world, const UnrulyServer& server, const Books& books) {
  for (const auto& entry : server.entries()) audit_job(world, entry, books);
  if (books.bank != nullptr) {
    for (const auto& [job, bill] : books.bank->set_aside) world.require(false, "funds stay set aside for job " + job);
    for (const auto& [job, bill] : books.bank->charges)
      world.require(bill.duration < 1h || world.may_have_misled_daemon(), "the clock's jump is charged to job " + job);
  }
  double usage = 0;
  if (const auto found = books.ledger.accounts.usage.find(whole_system); found != books.ledger.accounts.usage.end()) {
    for (const auto& slice : found->second) usage += slice.amount;
  }
  world.require(
      usage <= server.most_usage() || world.struck.has(Fault::clock_jumps),
      fmt::format("fairshare has {} processor-seconds, and at most {} were used", usage, server.most_usage()));
}

}  // namespace lanai::test
