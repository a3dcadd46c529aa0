// Checks each adapter's attribute table against the attribute definitions recorded from its server.
#include "base/os/line_reader.hpp"
#include "base/text.hpp"
#include "gridengine/attributes.hpp"
#include "openpbs/attributes.hpp"
#include "support/files.hpp"
#include "support/site.hpp"
#include "torque/attributes.hpp"

namespace lanai::test {
namespace {

std::vector<std::string> missing_from(const AttributeTable& table, const std::string& server) {
  std::vector<std::string> missing;
  const auto text = read_file(fixture(server + "/attribute-definitions.txt"), std::size_t{1} << 20U);
  const auto lines = split(text, "\n");
  EXPECT_GT(lines.size(), 100U);
  for (const auto line : lines) {
    const auto* row = table.find(cut(line, " ").first, cut(line, " ").second);
    if (row == nullptr || row->reason.empty()) missing.emplace_back(line);
  }
  return missing;
}

TEST(AttributeTable, HasEveryAttributeThatTheRecordedServersDefine) {
  EXPECT_THAT(missing_from(torque::attribute_table(), "torque"), IsEmpty());
  EXPECT_THAT(missing_from(openpbs::attribute_table(), "openpbs"), IsEmpty());
  EXPECT_THAT(missing_from(gridengine::attribute_table(), "gridengine"), IsEmpty());
}

TEST(AttributeTable, LacksAttributesOfAnotherServer) {
  EXPECT_THAT(missing_from(torque::attribute_table(), "openpbs"), testing::Contains("server max_run"));
}

TEST(AttributeTable, ReportsAnUnknownAttributeAndSkipsAHarmlessValue) {
  RuleReview review{torque::attribute_table()};
  review.review("server", record_of("head", "max_moons=3 cray_enabled=False log_level=7"));
  ASSERT_EQ(review.rules().size(), 1U);
  EXPECT_EQ(review.rules().front().kind, UnappliedRule::Kind::unknown);
  EXPECT_EQ(review.rules().front().name.view(), "server.max_moons");
}

}  // namespace
}  // namespace lanai::test
