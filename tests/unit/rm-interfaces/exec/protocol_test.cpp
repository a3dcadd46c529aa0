#include "exec/protocol.hpp"

#include "dumps.hpp"
#include "support/files.hpp"

namespace lanai::test {
namespace {

using testing::HasSubstr;

child::Message message_of(std::string_view line) {
  std::set<std::string> unknown;
  auto message = child::read_message(line, unknown);
  EXPECT_THAT(unknown, testing::IsEmpty()) << line;
  return message;
}

TEST(ChildProtocol, CarriesEveryRecordedJobAndNodeUnchanged) {
  const auto cluster = read_dump({fixture("openpbs/pbsnodes-av.json"),
                                  fixture("openpbs/qstat-t-f.json"),
                                  {},
                                  fixture("openpbs/qstat-Bf.json")})
                           .cluster;
  ASSERT_GT(cluster->jobs().size(), 30U);
  for (const auto& job : cluster->jobs()) {
    auto read = std::get<Job>(message_of(child::to_line(*job)));
    EXPECT_EQ(child::to_line(read), child::to_line(*job));
    EXPECT_TRUE(read.credentials == job->credentials && read.request.procs() == job->request.procs()) << job->id;
  }
  for (const auto& node : cluster->nodes()) {
    const auto read = std::get<child::MeasuredNode>(message_of(child::to_line(child::MeasuredNode{node}))).node;
    EXPECT_TRUE(read.name == node.name && read.state == node.state && read.features == node.features);
    for (const auto& [name, amount] : node.configured) EXPECT_EQ(read.configured[name], amount);
  }
}

TEST(ChildProtocol, ARunningJobThatCannotBeReadStillHoldsItsNodes) {
  const auto job = std::get<Job>(message_of(
      R"({"type":"job","id":"7","state":"running","allocation":[{"node":"a","resources":{"procs":2}},{"node":"a","resources":{"procs":1}}],"tasks":[{"count":0}]})"));
  EXPECT_THAT(job.unreadable, HasSubstr("tasks: count must be"));
  EXPECT_TRUE((job.allocation == Allocation{{Name{"a"}, {{resource::procs, 3}}}}));
}

TEST(ChildProtocol, SaysWhatIsWrongWithALine) {
  for (const auto& [line, fault] :
       {std::pair{"[]", "an object was expected"},
        {"{}", "'type' is missing"},
        {R"({"type":"jobs"})", "'jobs' is none of"},
        {R"({"type":"job"})", "'id' is missing"},
        {R"({"type":"job","id":"a b"})", "is not one word"},
        {R"({"type":"node","name":"a","resources":{"procs":1e3}})", "a whole number"},
        {R"({"type":"reservation","id":"r","start":5,"end":5,"class":"c","nodes":[]})", "must end after"}}) {
    EXPECT_THAT(error_from([text = line] { return message_of(text); }), HasSubstr(fault));
  }
}

}  // namespace
}  // namespace lanai::test
