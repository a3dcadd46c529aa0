#include "daemon/bank/allocation_manager.hpp"

#include "daemon/bank/file_allocation_manager.hpp"
#include "daemon/bank/gold.hpp"

namespace lanai {

std::shared_ptr<AllocationManager> make_allocation_manager(const AmConfig& config, const Path& home,
                                                           const StopFlag* stop) {
  if (config.type.value == AmConfig::Type::gold) return std::make_shared<Gold>(config, stop);
  return config.is_on() ? std::make_shared<FileAllocationManager>(config, home) : nullptr;
}

}  // namespace lanai
