#include "offline/maui-import/usage.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "offline/maui-import/source.hpp"
#include "sched/accounting/accountant.hpp"

namespace lanai::migrate {
namespace {

// An upper bound on a usage figure: far more than any cluster delivers, and small enough that sums stay finite.
constexpr double max_usage = 1e18;
// Lanai adds its own usage to the slice that begins at the start of a window. Maui's usage goes in a slice that begins
// this much later, so that importing the same window again replaces only Maui's part.
constexpr Seconds slice_offset{1};

// The FS files in the folder, by the start time of their windows.
std::map<Instant, Path> usage_files(const Path& folder) {
  std::map<Instant, Path> files;
  std::error_code error;
  if (!modification_time(folder)) return files;
  for (std::filesystem::directory_iterator each{folder, error}, end; !error && each != end; each.increment(error)) {
    const auto name = each->path().filename().string();
    if (const auto start = name.starts_with("FS.") ? parse_epoch(name.substr(3)) : std::nullopt)
      files.emplace(*start, each->path());
  }
  if (error) throw Error{"cannot read {}: {}", folder.string(), error.message()};
  return files;
}

// The window's length, from the file's first line: "# FS Data File (Duration:  43200 seconds) ...".
std::optional<Seconds> stated_length(std::string_view text) {
  const auto words = split(cut(cut_line(text).first, ":").second);
  const auto length = text.starts_with('#') && words.size() > 1 && words[1].starts_with("seconds")
                          ? parse_integer(words[0]).value_or(0)
                          : 0;
  return length > 0 && length < forever.count() ? std::optional{Seconds{length}} : std::nullopt;
}

std::optional<Credential> credential_of(std::string_view type, std::string_view name) {
  using enum CredentialKind;
  if (type == "sched" || type == "TOTAL") return whole_system;
  for (const auto& [known, kind] :
       {std::pair{"user", user}, {"group", group}, {"acct", account}, {"class", queue}, {"qos", qos}}) {
    if (type == known) return Credential{kind, Name{name}};
  }
  return std::nullopt;
}

std::optional<std::pair<Credential, double>> parse_usage(const std::vector<std::string_view>& words) {
  if (words.size() != 3) return std::nullopt;
  double amount = -1;
  const auto* const end = std::to_address(words[2].end());
  const bool is_number = std::from_chars(std::to_address(words[2].begin()), end, amount).ptr == end;
  const auto who = is_number && amount >= 0 && amount <= max_usage ? credential_of(words[0], words[1]) : std::nullopt;
  return who ? std::optional{std::pair{*who, amount}} : std::nullopt;
}

void read_window(const Path& file, std::string_view text, Window charged, MauiState& maui) {
  auto& usage = maui.windows.emplace_back(SavedWindow{charged}).usage;
  std::unordered_map<Credential, std::size_t, OwnHash> places;
  std::size_t number = 1;
  for (; !text.empty(); ++number) {
    const auto [line, rest] = cut_line(text);
    text = rest;
    const auto words = split(cut(line, "#").first);
    if (const auto found = parse_usage(words)) {
      const auto [place, is_new] = places.try_emplace(found->first, usage.size());
      (is_new ? usage.emplace_back() : usage[place->second]) = *found;
    } else if (!words.empty()) {
      maui.warnings.push_back(remark_at(file, number, "this is not a type, a name and a usage, and is skipped"));
    }
  }
  if (usage.empty() || places.contains(whole_system)) return;
  double total = 0;
  for (const auto& [who, amount] : usage) total += who.kind == CredentialKind::user ? amount : 0;
  usage.emplace_back(whole_system, total);
  maui.warnings.push_back(remark_at(file, number - 1, "the total is missing, so the users' usage is added up"));
}

// In TEST mode Lanai has charged the same jobs as Maui. Drop Lanai's own usage for the imported period, so that it is
// not counted twice.
void drop_own_usage(const MauiState& maui, const UsageAccounts& accounts, UsageChanges& changes) {
  for (const auto& [who, slices] : accounts.usage) {
    for (const auto& slice : slices) {
      if (slice.end > maui.windows.front().charged.start) changes.slices.emplace_back(who, UsageSlice{slice.begin});
    }
  }
}

// The runs that the Accountant must be told of. It charges a running job that it has not seen before from `last_end`
// on, which is right. But it would miss the jobs that have ended since then, and would charge the suspended jobs.
std::vector<std::pair<std::string, std::optional<Run>>> runs_to_announce(const Snapshot& cluster, const Config& config,
                                                                         Instant until) {
  Snapshot::Jobs jobs;
  for (const auto& job : cluster.jobs()) {
    const bool has_ended = job->state == JobState::finished && job->ended > until;
    if (job->started.value_or(end_of_time) > until || (!has_ended && job->state != JobState::suspended)) continue;
    auto then = *job;
    then.used = {};
    if (has_ended) then.state = JobState::running;
    jobs.push_back(std::make_shared<const Job>(std::move(then)));
  }
  const Snapshot past{cluster.shared_nodes(), {}, std::move(jobs)};
  const SchedulerState charged{.accounts = {.until = until, .last_end = until}};
  return Accountant{config, Accountant::Purpose::statistics}
      .update_usage(past, charged, until)
      .changes.value_or(UsageChanges{})
      .runs;
}

}  // namespace

void read_usage(const Path& folder, const FairshareConfig& fairshare, Instant since, Instant now, MauiState& maui) {
  const auto oldest = fairshare.oldest_window(now);
  for (const auto& [start, file] : usage_files(folder)) {
    const auto written = modification_time(file).value_or(Instant{});
    if (written <= std::max(since, oldest)) continue;
    const auto text = read_source(file, maui.warnings);
    const auto end = start + stated_length(text).value_or(fairshare.interval);
    if (end <= oldest) continue;
    maui.saved = std::max(maui.saved, written);
    if (start > now) {
      maui.warnings.push_back(remark_at(file, 1, "this window has not yet begun, and is skipped"));
      continue;
    }
    const Window charged{start, std::min({end, written >= start ? written : end, now})};
    read_window(file, text, charged, maui);
    maui.charged_until = std::max(maui.charged_until, charged.end);
  }
}

void import_usage(const MauiState& maui, const Snapshot& cluster, const Config& config, const SchedulerState& state,
                  Instant now, MauiImport& result) {
  if (maui.charged_until == Instant{}) return;
  const auto& accounts = state.accounts;
  UsageChanges changes{.until = accounts.until, .last_end = accounts.last_end};
  const bool ran_beside_maui = config.mode.value == ServerMode::test;
  if (ran_beside_maui && !maui.windows.empty()) drop_own_usage(maui, accounts, changes);
  for (const auto& [charged, usage] : maui.windows) {
    const auto begin = charged.start + slice_offset;
    for (const auto& [who, amount] : usage)
      changes.slices.emplace_back(who, UsageSlice{begin, std::max(charged.end, begin + Seconds{1}), amount});
    result.report.push_back(fmt::format("fairshare: took {} from {} to {}", counted(std::ssize(usage), "figure"),
                                        format_time_near(charged.start, now), format_time_near(charged.end, now)));
  }
  if (ran_beside_maui || maui.charged_until > accounts.until) {
    changes.until = changes.last_end = maui.charged_until;
    // Forget the runs that Lanai was tracking: Maui has charged them since.
    std::map<std::string, std::optional<Run>> runs;
    for (const auto& [id, run] : accounts.runs) runs.emplace(id, std::nullopt);
    for (const auto& [id, run] : runs_to_announce(cluster, config, changes.until)) runs[id] = run;
    changes.runs.assign(runs.begin(), runs.end());
  }
  result.changes.accounts = std::move(changes);
}

}  // namespace lanai::migrate
