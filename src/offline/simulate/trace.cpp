#include "offline/simulate/trace.hpp"

#include <array>
#include <utility>

namespace lanai::simulate {
namespace {

// In the order of Drop. The keys are a public interface.
constexpr std::array<std::pair<std::string_view, std::string_view>, 13> drop_words{{
    {"unreadable", "could not be read"},
    {"repeated", "repeated an earlier record"},
    {"unfinished", "did not end within the log"},
    {"never_ran", "ended without having started"},
    {"no_submit_time", "had no time of submission"},
    {"no_width", "asked for no processors"},
    {"no_walltime", "had no requested time"},
    {"no_run_time", "had no run time"},
    {"unknown_request", "made a request that Lanai cannot understand"},
    {"too_wide", "asked for more processors than the machine has"},
    {"no_suitable_nodes", "could never have had suitable nodes"},
    {"refused", "would be refused by the configuration, for their size or shape"},
    {"never_started", "were still held back when all else had run"},
}};

}  // namespace

std::string_view key_of(Drop reason) { return drop_words.at(static_cast<std::size_t>(reason)).first; }
std::string_view describe(Drop reason) { return drop_words.at(static_cast<std::size_t>(reason)).second; }

void Dropped::add(Drop reason, std::string_view example) {
  auto& count = counts_[reason];
  if (++count.jobs == 1) count.example = example;
}

std::int64_t Dropped::total() const {
  std::int64_t jobs = 0;
  for (const auto& [reason, count] : counts_) jobs += count.jobs;
  return jobs;
}

}  // namespace lanai::simulate
