#include "gridengine/commands.hpp"

#include "base/os/host.hpp"
#include "base/text.hpp"

namespace lanai::gridengine {
namespace {

// Some commands print their errors on standard output.
std::string failure_message(const Words& words, const CommandResult& result) {
  const auto lines = split(trim(result.errors).empty() ? result.output : result.errors, "\n");
  return fmt::format("{}: {}", words.front(),
                     join({lines.begin(), lines.begin() + std::min<std::ptrdiff_t>(std::ssize(lines), 2)}, "; "));
}

}  // namespace

// The environment makes commands print times in UTC, and keeps each value on one line.
CommandResult Commands::run(const Words& words) const {
  CommandLine command{words, {"TZ=UTC", "LC_ALL=C", "SGE_SINGLE_LINE=1"}};
  command.environment.insert(command.environment.end(), environment_.begin(), environment_.end());
  return run_command(command, {SteadyClock::now() + timeout_, stop_});
}

std::string Commands::output(const Words& words) const {
  auto result = run(words);
  if (!result.succeeded) throw Error{"{}", failure_message(words, result)};
  return std::move(result.output);
}

pugi::xml_document Commands::xml(const Words& words) const {
  const auto text = output(words);
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
      !parsed)
    throw Error{"{}: {} at byte {} of its XML", join(words, " "), parsed.description(), parsed.offset};
  if (const auto fault = document.child("comunication_error"))  // misspelt by qstat
    throw Error{"{}: {}", words.front(), fault.child("AN_text").text().get()};
  return document;
}

std::optional<Refusal> Commands::run_action(const Words& words) const {
  const auto result = run(words);
  // qmod -rj exits with status 0 even when it refuses.
  if (result.succeeded && result.output.find("not rerunable") == std::string::npos) return std::nullopt;
  auto message = failure_message(words, result);
  const auto says = [&](std::string_view text) { return message.find(text) != std::string::npos; };
  if (says("commlib") || says("unable to contact") || says("unable to send") || says("failed receiving"))
    throw Error{"{}", message};
  return Refusal{says("does not exist") || says("invalid queue or job") ? Refusal::Blame::race : Refusal::Blame::server,
                 std::move(message)};
}

std::string Commands::variable(const std::string& name) const { return environment(name.c_str(), environment_); }

}  // namespace lanai::gridengine
