// libFuzzer's entry point. It runs the target that $LANAI_FUZZ names.
#include "base/os/host.hpp"
#include "fuzz/targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const auto target = lanai::fuzz::targets().at(lanai::environment("LANAI_FUZZ"));
  lanai::fuzz::run(target, {bytes, size});
  return 0;
}
