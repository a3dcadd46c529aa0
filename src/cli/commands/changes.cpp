#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"
#include "protocol/control_report.hpp"

namespace lanai::commands {
namespace {

struct ChangesLayout {};

void print_text(const Answer<ChangeListing>& answer, ChangesLayout /*layout*/) {
  for (const auto& [at, user, host, what] : answer.report.changes)
    fmt::print("{}  {:<10} {}\n", date_with_year(at), host.empty() ? user : fmt::format("{}@{}", user, host), what);
}

}  // namespace

int changes(Arguments& arguments) {
  std::string user;
  std::string count;
  arguments.option("-u", user, "List only this user's changes; the user 'import' has those imported from Maui");
  arguments.option("-n", count, "How many of the latest changes to list; by default 50");
  arguments.about(
      "Every command that changes something is recorded in the state database, together with the change itself.",
      {"lanai changes", "lanai changes -u alice -n 200"});
  Client client{arguments};
  emit(client.ask<ChangeListing>(ApiPath{"/v1/changes"}.with("user", user).with("count", count)), client.format(),
       ChangesLayout{});
  return 0;
}

}  // namespace lanai::commands
