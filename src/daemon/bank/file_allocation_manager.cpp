#include "daemon/bank/file_allocation_manager.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "base/text.hpp"

namespace lanai {
namespace {

// How many bytes at the end of the file are searched for a charge whose outcome is unknown. After a fault, that charge
// is checked before anything else is written, so its line is near the end.
constexpr std::streamoff tail_length = 1 << 20;

std::string line_suffix(const Bill& bill) {
  return fmt::format("DURATION={} QOS={} REQUESTID={} NODES={}", bill.duration.count(), as_field(bill.qos.view()),
                     as_field(bill.job), bill.nodes);
}

}  // namespace

std::string FileAllocationManager::tail() const {
  std::ifstream stream{file_, std::ios::binary | std::ios::ate};
  stream.seekg(std::max<std::streamoff>(std::streamoff{stream.tellg()} - tail_length, 0));
  return {std::istreambuf_iterator<char>{stream}, {}};
}

// The file is opened for each line, so that it can be rotated. If a full disk cut the last line short, that line is
// ended first.
void FileAllocationManager::append(const std::string& line) const {
  const auto file = open_file(file_, O_RDWR | O_APPEND | O_CREAT, 0644);
  char last = '\n';
  const bool is_cut = file && ::pread(file.get(), &last, 1, ::lseek(file.get(), 0, SEEK_END) - 1) == 1 && last != '\n';
  if (!file || !write_all(file, (is_cut ? "\n" : "") + line) || ::fdatasync(file.get()) != 0)
    throw Error{"cannot write {}: {}", file_.string(), errno_text()};
}

std::optional<Denial> FileAllocationManager::reserve(const Bill& bill) {
  append(fmt::format("{:<15} TYPE=job ACCOUNT={} SUBACCOUNT={} RESOURCE={} RESOURCETYPE={} {}\n", "RESERVE",
                     as_field(account_name_for(bill, config_)), as_field(bill.user.view()), bill.procs,
                     as_field(bill.node_type.view()), line_suffix(bill)));
  return std::nullopt;
}

std::string FileAllocationManager::line_for(const PendingTransaction& transaction) const {
  const auto& bill = transaction.bill;
  const auto account = as_field(account_name_for(bill, config_));
  if (transaction.kind == PendingTransaction::Kind::release)
    return fmt::format("{:<15} ACCOUNT={} REQUESTID={}\n", "REMOVE", account, as_field(bill.job));
  return fmt::format(
      "{:<15} TYPE=job MACHINE={} ACCOUNT={} SUBACCOUNT={} RESOURCE={} PROCCRATE={:.2f} RESOURCETYPE={} {}\n",
      "WITHDRAWAL", as_field(bill.machine.view()), account, as_field(bill.user.view()), bill.procs,
      transaction.cpu_rate, as_field(bill.node_type.view()), line_suffix(bill));
}

// Lines carry no time, so an equal line may belong to an older job with the same id. The file is therefore searched
// only for a charge that has been sent before.
bool FileAllocationManager::has_charged(const PendingTransaction& charge) {
  return charge.in_doubt && tail().find(line_for(charge)) != std::string::npos;
}

std::optional<std::string> FileAllocationManager::post(const PendingTransaction& transaction) {
  append(line_for(transaction));
  return std::nullopt;
}

}  // namespace lanai
