#include "bank/bank.hpp"

#include "bank/file_bank.hpp"
#include "bank/gold.hpp"

namespace lanai {

std::shared_ptr<Bank> make_bank(const BankConfig& config, const Path& home, const StopFlag* stop) {
  if (config.type.value == BankConfig::Type::gold) return std::make_shared<Gold>(config, stop);
  return config.is_on() ? std::make_shared<FileBank>(config, home) : nullptr;
}

}  // namespace lanai
