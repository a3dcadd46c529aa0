// The windows of standing reservations, in the site's local time.
#include "sched/reservations/periods.hpp"

#include <fmt/core.h>

#include "base/local_time.hpp"
#include "config/config.hpp"
#include "support/site.hpp"
#include "support/time_zone.hpp"

namespace lanai::test {
namespace {

Instant utc(std::chrono::year_month_day day, Seconds time) { return std::chrono::sys_days{day} + time; }

// "Sat Jan 16 20:00:00 for 10:00:00"
std::vector<std::string> periods(std::string_view attributes, Instant now) {
  std::vector<std::string> all;
  for (const auto& [number, window] :
       periods_of(config_of(fmt::format("SRCFG[s] HOSTLIST=ALL {}", attributes))->standing_reservations.at(0), now)) {
    all.push_back(fmt::format("{} for {}", format_date(window.start), format_duration(window.length())));
  }
  return all;
}

TEST(Periods, FollowTheDaysAndRunOnPastMidnight) {
  const TimeZone zone;
  const auto saturday_3am = utc(2027y / 1 / 16, 3h);
  EXPECT_THAT(periods("", saturday_3am),
              ElementsAre("Sat Jan 16 00:00:00 for 1:00:00:00", "Sun Jan 17 00:00:00 for 1:00:00:00"));
  EXPECT_THAT(periods("STARTTIME=1:00:00 ENDTIME=3:00:00", saturday_3am),
              ElementsAre("Sun Jan 17 01:00:00 for 2:00:00"));
  EXPECT_THAT(periods("DAYS=Mon,FRI STARTTIME=20:00:00 ENDTIME=6:00:00 DEPTH=3", saturday_3am),
              ElementsAre("Fri Jan 15 20:00:00 for 10:00:00", "Mon Jan 18 20:00:00 for 10:00:00"));
  EXPECT_THAT(periods("PERIOD=WEEK DEPTH=1 WSTARTTIME=5:18:00:00 WENDTIME=1:08:00:00", saturday_3am + 48h),
              ElementsAre("Fri Jan 15 18:00:00 for 2:14:00:00", "Fri Jan 22 18:00:00 for 2:14:00:00"));
}

TEST(Periods, FollowLocalTimeAcrossDaylightSavingChanges) {
  const TimeZone zone{central_europe};
  const auto spring = utc(2027y / 3 / 27, 12h);
  const auto autumn = utc(2027y / 10 / 30, 12h);
  constexpr std::string_view night = "DEPTH=1 STARTTIME=20:00:00 ENDTIME=8:00:00";
  EXPECT_THAT(periods(night, spring), ElementsAre("Sat Mar 27 20:00:00 for 11:00:00"));
  EXPECT_THAT(periods(night, autumn), ElementsAre("Sat Oct 30 20:00:00 for 13:00:00"));
  EXPECT_THAT(periods("STARTTIME=8:00:00 ENDTIME=9:00:00", spring), ElementsAre("Sun Mar 28 08:00:00 for 1:00:00"));
  EXPECT_THAT(periods("STARTTIME=2:30:00 ENDTIME=4:00:00", spring), ElementsAre("Sun Mar 28 03:00:00 for 1:00:00"));
  EXPECT_THAT(periods("STARTTIME=2:30:00 ENDTIME=4:00:00", autumn), ElementsAre("Sun Oct 31 02:30:00 for 2:30:00"));
}

TEST(Dates, AreReadAsMauiWritesThem) {
  const TimeZone zone{central_europe};
  const auto now = utc(2027y / 1 / 16, 3h);
  EXPECT_EQ(parse_date("14", now), utc(2027y / 1 / 16, 13h));
  EXPECT_EQ(parse_date("14:30_06/20", now), utc(2027y / 6 / 20, 12h + 30min));
  EXPECT_EQ(parse_date("0:0:5_2/29/28", now), utc(2028y / 2 / 28, 23h + 5s));
  EXPECT_EQ(parse_date("+1:00:00:00", now), now + 24h);
  for (const auto* wrong : {"", "tomorrow", "25", "8:60", "8_2/30", "8_257/1", "8_", "1:2:3:4", "+"})
    EXPECT_EQ(parse_date(wrong, now), std::nullopt) << wrong;
}

}  // namespace
}  // namespace lanai::test
