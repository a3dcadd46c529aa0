#include "offline/whatif/config_diff.hpp"

#include <fmt/core.h>

#include <map>

#include "base/text.hpp"
#include "config/config.hpp"
#include "config/lexer.hpp"

namespace lanai::advise {
namespace {

struct Edits {
  std::map<std::size_t, std::string> replaced;  // the new text, by line number counted from 0
  std::vector<std::string> added;
};

// Splits the text into lines, each of which keeps its line ending.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

std::string marked(char mark, std::string_view line) {
  return fmt::format("{}{}{}", mark, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

// For each line, its text after the edits. A replaced line keeps its trailing comment. One extra element at the end
// holds the appended lines.
std::vector<std::vector<std::string>> edited(const std::vector<std::string_view>& lines, const Edits& edits) {
  const std::string end = !lines.empty() && lines.front().ends_with("\r\n") ? "\r\n" : "\n";
  std::vector<std::vector<std::string>> result(lines.size() + 1);
  for (std::size_t place = 0; place < lines.size(); ++place) {
    const auto line = cut_line(lines[place]).first;
    const auto replacement = edits.replaced.find(place);
    const auto comment = line.substr(std::min(line.find('#'), line.size()));
    if (replacement != edits.replaced.end()) {
      result[place] = {fmt::format("{}{}{}{}", replacement->second, comment.empty() ? "" : "  ", comment, end)};
    } else {
      result[place] = {lines[place].ends_with('\n') || edits.added.empty() ? std::string{lines[place]}
                                                                           : std::string{line} + end};
    }
  }
  for (const auto& line : edits.added) result.back().push_back(line + end);
  return result;
}

// The diff lines that turn `before` into `after`. A null `before` stands for the end of the file.
std::string hunk_lines(std::optional<std::string_view> before, const std::vector<std::string>& after) {
  if (before && after.size() == 1 && after.front() == *before) return marked(' ', after.front());
  auto text = before ? marked('-', *before) : "";
  for (const auto& line : after) text += marked('+', line);
  return text;
}

std::string diff_of(const std::string& file, const Edits& edits) {
  constexpr std::size_t context = 2;
  const auto whole = read_file(file, max_config_bytes);  // keeps a byte-order mark, which patch must match
  const auto lines = lines_of(whole);
  const auto after = edited(lines, edits);
  const auto differs = [&](std::size_t place) {
    return place < lines.size() ? after[place].front() != lines[place] : !after[place].empty();
  };
  const auto is_shown = [&](std::size_t place) {
    for (auto near = place - std::min(place, context); near < std::min(place + context + 1, after.size()); ++near) {
      if (differs(near)) return true;
    }
    return false;
  };
  auto text = fmt::format("--- {0}\n+++ {0}\n", file);
  for (std::size_t place = 0; place < after.size(); ++place) {
    const auto first = place;
    std::string hunk;
    std::size_t count = 0;
    for (; place < after.size() && is_shown(place); ++place) {
      hunk += hunk_lines(place < lines.size() ? std::optional{lines[place]} : std::nullopt, after[place]);
      count += after[place].size();
    }
    const auto before = std::min(place, lines.size()) - first;
    if (!hunk.empty())
      text += fmt::format("@@ -{},{} +{},{} @@\n{}", first + (before > 0 ? 1 : 0), before, first + 1, count, hunk);
  }
  return text;
}

}  // namespace

std::string diff_for(const Named<std::string>& changes, const Config& config, const Path& main_file) {
  std::map<std::string, Edits> files;
  for (const auto& [name, value] : changes) {
    const Setting* last = nullptr;
    for (const auto& each : config.in_force) {
      if (each.key() == name && each.is_global()) last = &each;
    }
    auto line = fmt::format("{:<21} {}", name, value);
    if (last != nullptr)
      files[last->origin.file.str()].replaced[static_cast<std::size_t>(last->origin.line - 1)] = line;
    if (last == nullptr) files[main_file.string()].added.push_back(std::move(line));
  }
  std::string text;
  for (const auto& [file, edits] : files) text += diff_of(file, edits);
  return text;
}

}  // namespace lanai::advise
