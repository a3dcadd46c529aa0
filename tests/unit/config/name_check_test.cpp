#include "config/name_check.hpp"

#include "config/loader.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

std::string messages(const Diagnostics& diagnostics) {
  std::string text;
  for (const auto& each : diagnostics) text += to_string(each) + "\n";
  return text;
}

TEST(Names, OfAMisspeltQosClassGroupAndUserAreReportedWithTheirLines) {
  const auto [config, diagnostics] = parse_config(
      "QOSCFG[urgent] MAXJOB=1\nUSERCFG[root] QLIST=urgent:urgnet\nCLASSCFG[lnog] MAXJOB=1\nCLASSCFG[long] MAXJOB=1\n"
      "GROUPCFG[phisics] MAXJOB=1\nGROUPCFG[root] MAXJOB=1\nUSERCFG[nobdy] MAXJOB=1\nCLASSCFG[DEFAULT] MAXJOB=9\n",
      "maui.cfg");
  EXPECT_THAT(messages(diagnostics), AllOf(HasSubstr("maui.cfg:2: warning"), HasSubstr("no QOSCFG defines urgnet"),
                                           HasSubstr("is urgent meant?")));
  const std::vector<Queue> queues{{.name = Name{"long"}}};
  EXPECT_EQ(messages(check_class_names(config, queues)),
            "maui.cfg:3: warning: CLASSCFG[lnog]: the resource manager has no queue lnog; is long meant?\n");
  EXPECT_EQ(messages(check_user_and_group_names(config)),
            "maui.cfg:7: warning: USERCFG[nobdy]: this host knows no user nobdy\n"
            "maui.cfg:5: warning: GROUPCFG[phisics]: this host knows no group phisics\n");
}

TEST(Priority, WithoutItsWeightIsReported) {
  EXPECT_THAT(messages(parse_config("GROUPCFG[a] PRIORITY=5", "maui.cfg").diagnostics),
              HasSubstr("while GROUPWEIGHT is 0"));
  EXPECT_EQ(messages(parse_config("GROUPCFG[a] PRIORITY=5\nGROUPWEIGHT 1", "maui.cfg").diagnostics), "");
}

TEST(WholeNumber, MayEndInAPointAndZeros) {
  EXPECT_EQ(config_of("FSCAP 10.0")->priority[Component::fairshare].cap, 10);
  EXPECT_TRUE(has_errors(parse_config("FSCAP 10.5", "maui.cfg").diagnostics));
}

}  // namespace
}  // namespace lanai::test
