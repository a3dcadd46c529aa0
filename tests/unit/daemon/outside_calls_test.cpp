// The daemon's refusal of network file systems, and the deadlines on its calls to other programs.
#include <netinet/in.h>
#include <sys/socket.h>

#include <thread>

#include "daemon/bank/gold.hpp"
#include "daemon/startup.hpp"
#include "support/files.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

TEST(StateFolder, MayBeLocalButNotOnNfs) {
  constexpr std::uint32_t nfs = 0x6969;
  constexpr std::uint32_t ext4 = 0xef53;
  EXPECT_TRUE(is_network_file_system(nfs));
  EXPECT_FALSE(is_network_file_system(ext4));
}

std::uint16_t port_of(const Descriptor& listener) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

TEST(SlowGold, MayBeChargingUntilItsConnectionEnds) {
  auto silent = listen_tcp("127.0.0.1", 0);
  const auto config =
      config_of(fmt::format("AMCFG[b] SERVER=gold://127.0.0.1:{} TIMEOUT=1\nCLIENTCFG[AM:b] CSKEY=k", port_of(silent)));
  Gold gold{config->allocation_manager, nullptr};
  const PendingTransaction charge{.bill = {.job = "1"}};
  EXPECT_FALSE(gold.may_be_charging(charge));
  EXPECT_THAT(error_from([&] { return gold.post(charge); }), HasSubstr("no answer in time"));
  EXPECT_TRUE(gold.may_be_charging(charge));

  silent = {};
  for (int tries = 0; tries < 6000 && gold.may_be_charging(charge); ++tries) std::this_thread::sleep_for(10ms);
  EXPECT_FALSE(gold.may_be_charging(charge));
  EXPECT_TRUE(gold.may_be_charging({.bill = {.job = "2"}, .in_doubt = true})) << "an earlier daemon has sent it";
}

}  // namespace
}  // namespace lanai::test
