#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"
#include "protocol/history_report.hpp"

namespace lanai::commands {
namespace {

struct AlertsLayout {};

void print_text(const Answer<AlertListing>& answer, AlertsLayout /*layout*/) {
  const auto& listing = answer.report;
  TextTable table{{-19, -19, -10, -10}};
  table.row(words_of("SINCE CLEARED ALERT ABOUT"));
  for (const auto& each : listing.episodes)
    table.row(
        {iso_time(each.since), each.cleared ? iso_time(*each.cleared) : "-", each.alert, each.about, each.detail});
  listing.episodes.empty() ? fmt::print("no alerts\n") : table.print();
}

}  // namespace

int alerts(Arguments& arguments) {
  std::string count;
  arguments.option("-n", count, "How many alerts to list; by default 100");
  arguments.about("Alerts that have not cleared are listed first. ALERTCFG in maui.cfg says what raises an alert.",
                  {"lanai alerts"});
  Client client{arguments};
  emit(client.ask<AlertListing>(ApiPath{"/v1/alerts"}.with("count", count)), client.format(), AlertsLayout{});
  return 0;
}

}  // namespace lanai::commands
