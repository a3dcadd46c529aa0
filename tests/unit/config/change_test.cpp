// Tests of changeparam, which changes one setting of a running daemon, and of showconfig, which lists the settings.
#include "base/text.hpp"
#include "config/listing.hpp"
#include "config/loader.hpp"
#include "support/files.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

std::string showconfig(const Config& config) {
  std::string text;
  for (const auto& [name, value, origin] : list_settings(config)) text += fmt::format("{} {}\n", name, value);
  return text;
}

TEST(Changeparam, ReplacesWhatItNamesAndKeepsTheRest) {
  const auto before = config_of("DEFERCOUNT 3\nBACKFILLPOLICY BESTFIT\nQOSCFG[a] QFLAGS=NOBF PRIORITY=5");
  const auto after = change_config(change_config(*before, "QOSCFG[a] QFLAGS=SPAN").config, "BACKFILLTYPE NONE").config;
  EXPECT_THAT(showconfig(after), AllOf(HasSubstr("DEFERCOUNT 3\n"), HasSubstr("BACKFILLPOLICY[0] NONE\n"),
                                       HasSubstr("PRIORITY=5"), HasSubstr("QFLAGS=SPAN"), Not(HasSubstr("NOBF"))));
}

TEST(Changeparam, LeavesATestRunATestRun) {
  auto config = *config_of("SERVERMODE NORMAL");
  config.mode.value = ServerMode::test;
  EXPECT_EQ(change_config(config, "LOGLEVEL 3").config.mode.value, ServerMode::test);
}

TEST(Changeparam, RefusesWhatItWouldNotApplyWhole) {
  const auto config = config_of("NOSUCH 1");
  for (const auto& [line, expected] :
       std::map<std::string, std::string>{{"DEFERTIM 5", "the working spelling is DEFERTIME"},
                                          {"DEFERCOUNT many", "many"},
                                          {"USERCFG[a] MAXJOB=1 MAXJBO=2", "MAXJBO"},
                                          {"USERCFG[a]", "sets nothing"},
                                          {"RESDEPTH 9", "not needed"},
                                          {"FEEDBACKPROGRAM /bin/sh", "edit maui.cfg"},
                                          {"RMHOST[0] elsewhere", "edit maui.cfg"},
                                          {"LOGLEVEL 1\nTOOLSDIR /tmp", "one line"},
                                          {"#INCLUDE /etc/shadow", "one line"},
                                          {" ", "no parameter"}}) {
    EXPECT_THAT(error_from([&, text = line] { return change_config(*config, text); }),
                AllOf(HasSubstr(expected), Not(HasSubstr("NOSUCH"))))
        << line;
  }
}

// This also shows that each value which showconfig prints for a default is really the default.
TEST(Showconfig, PrintsAFileThatMeansTheSame) {
  for (const auto* text : {"",
                           "BACKFILLPOLICY GREEDY\nBACKFILLMETRIC NODES\nRESERVATIONPOLICY "
                           "NEVER\nRESERVATIONTHRESHOLDTYPE XFACTOR\nPREEMPTPOLICY CHECKPOINT\n"
                           "NODEALLOCATIONPOLICY CPULOAD\nNODEACCESSPOLICY SINGLETASK\nNODESETPRIORITYTYPE "
                           "WORSTFIT\nFSPOLICY UTILIZEDPS%\nJOBMAXOVERRUN -1\n"
                           "JOBPRIOACCRUALPOLICY FULLPOLICY\nRESERVATIONDEPTH[2] 4\nRESERVATIONQOSLIST[2] "
                           "hi\nNODECFG[a] PRIORITYF='APROCS - LOAD'\n"
                           "MAXJOBPERUSERCOUNT 3\nUSERCFG[a] MAXJOB[CLASS:b]=2"}) {
    const auto listed = showconfig(*config_of(text));
    const auto reread = parse_config(listed, "maui.cfg");
    EXPECT_EQ(showconfig(reread.config), listed);
    for (const auto& each : reread.diagnostics) EXPECT_EQ(each.severity, Severity::note) << each.message;
    for (const auto line : split(text, "\n")) {
      if (!line.starts_with("JOBMAXOVERRUN")) {
        EXPECT_THAT(listed, HasSubstr(fmt::format(" {}\n", cut(line, " ").second)));
      }
    }
  }
}

}  // namespace
}  // namespace lanai::test
