#include "daemon/bank/file_allocation_manager.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "base/text.hpp"

namespace lanai {
namespace {

// A charge that is in doubt is among the last lines, as it is the first to be looked for after a fault.
constexpr std::streamoff tail_length = 1 << 20;

std::string ending_of(const Bill& bill) {
  return fmt::format("DURATION={} QOS={} REQUESTID={} NODES={}", bill.duration.count(), as_field(bill.qos.view()),
                     as_field(bill.job), bill.nodes);
}

}  // namespace

std::string FileAllocationManager::tail() const {
  std::ifstream stream{file_, std::ios::binary | std::ios::ate};
  stream.seekg(std::max<std::streamoff>(std::streamoff{stream.tellg()} - tail_length, 0));
  return {std::istreambuf_iterator<char>{stream}, {}};
}

// It is opened each time, so that it can be rotated. A line that a full disk cut short is ended first.
void FileAllocationManager::append(const std::string& line) const {
  const auto file = open_file(file_, O_RDWR | O_APPEND | O_CREAT, 0644);
  char last = '\n';
  const bool is_cut = file && ::pread(file.get(), &last, 1, ::lseek(file.get(), 0, SEEK_END) - 1) == 1 && last != '\n';
  if (!file || !write_all(file, (is_cut ? "\n" : "") + line) || ::fdatasync(file.get()) != 0)
    throw Error{"cannot write {}: {}", file_.string(), errno_text()};
}

std::optional<Denial> FileAllocationManager::reserve(const Bill& bill) {
  append(fmt::format("{:<15} TYPE=job ACCOUNT={} SUBACCOUNT={} RESOURCE={} RESOURCETYPE={} {}\n", "RESERVE",
                     as_field(booked_account(bill, config_)), as_field(bill.user.view()), bill.procs,
                     as_field(bill.node_type.view()), ending_of(bill)));
  return std::nullopt;
}

std::string FileAllocationManager::line_for(const PendingTransaction& posting) const {
  const auto& bill = posting.bill;
  const auto account = as_field(booked_account(bill, config_));
  if (posting.kind == PendingTransaction::Kind::release)
    return fmt::format("{:<15} ACCOUNT={} REQUESTID={}\n", "REMOVE", account, as_field(bill.job));
  return fmt::format(
      "{:<15} TYPE=job MACHINE={} ACCOUNT={} SUBACCOUNT={} RESOURCE={} PROCCRATE={:.2f} RESOURCETYPE={} {}\n",
      "WITHDRAWAL", as_field(bill.machine.view()), account, as_field(bill.user.view()), bill.procs, posting.cpu_rate,
      as_field(bill.node_type.view()), ending_of(bill));
}

// A line has no time in it, so an equal one may be of an older job with the same id.
bool FileAllocationManager::has_charged(const PendingTransaction& charge) {
  return charge.in_doubt && tail().find(line_for(charge)) != std::string::npos;
}

std::optional<std::string> FileAllocationManager::post(const PendingTransaction& posting) {
  append(line_for(posting));
  return std::nullopt;
}

}  // namespace lanai
