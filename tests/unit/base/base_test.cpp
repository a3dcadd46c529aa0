#include "base/pattern.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "support/files.hpp"

namespace lanai::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Time, ReadsClockDurations) {
  EXPECT_EQ(parse_clock_duration("90"), 90s);
  EXPECT_EQ(parse_clock_duration("30:00"), 30min);
  EXPECT_EQ(parse_clock_duration("168:00:00"), 168h);
  EXPECT_EQ(parse_clock_duration("2:00:00:01"), 48h + 1s);
  EXPECT_EQ(parse_clock_duration("999999999999999999:00:00"), forever);
  for (const auto* bad : {"", ":", "1::2", "-5", "1:2:3:4:5", "1h"})
    EXPECT_EQ(parse_clock_duration(bad), std::nullopt) << bad;
}

TEST(Time, WritesDurationsAsMauiDoes) {
  EXPECT_EQ(format_duration(19min + 52s), "00:19:52");
  EXPECT_EQ(format_duration(2h - 11s), "1:59:49");
  EXPECT_EQ(format_duration(24h), "1:00:00:00");
  EXPECT_EQ(format_duration(-11s), "-00:00:11");
  EXPECT_EQ(format_duration(unlimited_walltime), "99:23:59:59");
}

TEST(Size, ReadsPbsUnitsInAnyCase) {
  EXPECT_EQ(parse_size("1073741824"), 1024 * megabyte);
  EXPECT_EQ(parse_size("4GB"), 4096 * megabyte);
  EXPECT_EQ(parse_size("1.5g"), 1536 * megabyte);
  EXPECT_EQ(parse_size("128kw"), megabyte);
  EXPECT_EQ(parse_megabytes("1.5"), 3 * megabyte / 2);
  EXPECT_EQ(parse_megabytes("2g"), 2048 * megabyte);
  EXPECT_EQ(parse_size("99999999999999999999tb"), largest_size);
  for (const auto* bad : {"", "gb", "-1gb", "4gigs"}) EXPECT_EQ(parse_size(bad), std::nullopt) << bad;
}

TEST(Text, OneByteOutsidePlainAsciiIsNoticedAnywhere) {
  for (int byte = 0; byte < 256; ++byte) {
    for (std::size_t place = 0; place < 11; ++place) {
      std::string text = " ~ ~ ~ ~ ~ ";
      text[place] = static_cast<char>(byte);
      EXPECT_EQ(is_plain_ascii(text), byte >= ' ' && byte <= '~') << byte << " at " << place;
    }
  }
}

TEST(NodeExpression, EveryMatchBeginsWithThePrefix) {
  const auto prefix = [](const char* text) { return NodeExpression{text, true}.prefix(); };
  EXPECT_EQ(prefix("Node1[0-4]"), "node1");
  EXPECT_EQ(prefix("^compute-1-"), "compute-1-");
  EXPECT_EQ(prefix("node7.example.org"), "node7");
  for (const auto* optional : {"node1?2", "node1*", "node1{0,2}"}) EXPECT_EQ(prefix(optional), "node") << optional;
  for (const auto* open : {"ALL", "node1|gpu1", "gpu$", "(a)b"}) EXPECT_EQ(prefix(open), "") << open;
  EXPECT_EQ(NodeExpression("node1", false).prefix(), "");
}

TEST(Text, PrintableKeepsUtf8AndEscapesTheRest) {
  EXPECT_EQ(printable("caf\xc3\xa9"), "caf\xc3\xa9");
  EXPECT_EQ(printable("caf\xe9"), "caf\\xe9");
  EXPECT_EQ(printable("\x1b[2J\n"), "\\x1b[2J\\x0a");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");
}

TEST(NodeExpression, IsAnchoredOnShortOrFullNameInAnyCase) {
  const NodeExpression one{"node1", true};
  EXPECT_TRUE(one.matches("node1"));
  EXPECT_TRUE(one.matches("NODE1.example.org"));
  EXPECT_FALSE(one.matches("node10"));
  EXPECT_FALSE(one.matches("bignode1"));
  EXPECT_FALSE((NodeExpression{"node1|node2", true}.matches("node20")));
  EXPECT_TRUE((NodeExpression{"node1.example.org", true}.matches("node1")));
  EXPECT_TRUE((NodeExpression{"ALL", true}.matches("anything")));
}

TEST(NodeExpression, ItsOwnAnchorsMeanWhatTheySay) {
  EXPECT_TRUE((NodeExpression{"^compute-1-", true}.matches("compute-1-7")));
  EXPECT_TRUE((NodeExpression{"-gpu$", true}.matches("rack2-gpu")));
  EXPECT_FALSE((NodeExpression{"node[^2]", true}.matches("node10")));
  EXPECT_TRUE((NodeExpression{"node1", false}.matches("node10")));
}

TEST(Pattern, RefusesMalformedAndRunawayExpressions) {
  EXPECT_THAT(error_from([] { return Pattern{"node[1", {}}; }), HasSubstr("at character 6"));
  EXPECT_THAT(error_from([] { return Pattern{"(a+)+[bc]", {}}.matches(std::string(40, 'a')); }),
              HasSubstr("too costly"));
}

}  // namespace
}  // namespace lanai::test
