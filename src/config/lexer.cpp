#include "config/lexer.hpp"

#include <algorithm>
#include <deque>

#include "base/error.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "config/parameters.hpp"

namespace lanai {
namespace {

constexpr std::size_t max_file_bytes = 16 * megabyte;
constexpr std::size_t max_included_files = 1000;

// As in Maui, a byte that cannot be seen is a blank. So are a byte-order mark and a non-breaking space.
std::string with_plain_blanks(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    std::size_t length = 1;
    const auto byte = static_cast<unsigned char>(text.front());
    const bool after_ascii = plain.empty() || static_cast<unsigned char>(plain.back()) < 0x80;
    if (text.starts_with("\xef\xbb\xbf")) length = 3;
    if (text.starts_with("\xc2\xa0") || text.starts_with("\r\n")) length = 2;
    if (byte == '\n' || byte == '\r') {
      plain += '\n';
    } else {
      plain += length > 1 || byte < ' ' || byte == 0x7f || (byte == 0xa0 && after_ascii) ? ' ' : text.front();
    }
    text.remove_prefix(length);
  }
  return plain;
}

struct Line {
  int number = 1;
  std::string text;
  std::string comment;
};

// A backslash swallows the white space after it, which joins lines.
std::vector<Line> logical_lines(std::string_view text) {
  std::vector<Line> lines(1);
  int number = 1;
  bool joining = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (character == '\n') ++number;
    joining = character == '\\' || (joining && (character == ' ' || character == '\n'));
    if (joining) continue;
    if (character == '\n') {
      lines.push_back({.number = number});
    } else if (character == '#') {
      lines.back().comment = cut(text.substr(at), "\n").first;
      at += lines.back().comment.size() - 1;
    } else {
      lines.back().text += character;
    }
  }
  return lines;
}

// Blank-separated words. Quotes keep blanks inside a value.
std::vector<std::string> quoted_words(std::string_view text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char character : text) {
    if (quote == 0 && (character == '\'' || character == '"') && words.back().ends_with('=')) {
      quote = character;
    } else if (character == quote) {
      quote = 0;
    } else if (character != ' ' || quote != 0) {
      words.back() += character;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_open_quote(std::string_view text) {
  const auto words = quoted_words(std::string{text} + " end");
  return words.back() != "end";
}

std::string_view unquoted(std::string_view word) {
  return word.size() > 2 && word.starts_with('"') && word.ends_with('"') ? word.substr(1, word.size() - 2) : word;
}

struct Assignment {
  std::string text;
  bool had_blanks = false;
};

// Rejoins `A = 1`, `A =1` and `A= 1`. In `A= B=1`, A is empty.
std::vector<Assignment> assignments(std::string_view text) {
  std::vector<Assignment> result;
  for (auto& word : quoted_words(text)) {
    const bool continues =
        !result.empty() &&
        (word.starts_with('=') || (result.back().text.ends_with('=') && word.find('=') == std::string::npos));
    if (continues) {
      result.back() = {result.back().text + word, true};
    } else {
      result.push_back({std::move(word)});
    }
  }
  return result;
}

class Lexer {
 public:
  explicit Lexer(Diagnostics& diagnostics) : diagnostics_{diagnostics} {}

  std::vector<Setting> run(std::string_view text, const Path& file) && {
    read(text, {file, {}, {}});
    for (std::size_t count = 1; !includes_.empty(); ++count) {
      const auto source = std::move(includes_.front());
      includes_.pop_front();
      if (count > max_included_files) {
        report(source.named_at, Severity::error, fmt::format("more than {} files are included", max_included_files));
        break;
      }
      try {
        read(read_config_text(source.file), source);
      } catch (const Error& error) {
        report(source.named_at, Severity::error, error.what());
      }
    }
    return std::move(settings_);
  }

 private:
  struct Source {
    Path file;
    Origin named_at;
    std::vector<Path> includers;
  };

  void report(const Origin& origin, Severity severity, std::string message) {
    diagnostics_.push_back(diagnose(origin, severity, std::move(message)));
  }

  void read(std::string_view text, const Source& source) {
    const Name file{source.file.string()};
    for (const auto& line : logical_lines(with_plain_blanks(text))) {
      const Origin origin{.file = file, .line = line.number};
      if (!trim(line.text).empty()) read_line(line.text, origin);
      read_comment(line.comment, origin, source);
    }
  }

  void read_comment(std::string_view comment, const Origin& origin, const Source& source) {
    const auto words = split(comment);
    if (words.empty() || !equal_ignoring_case(words[0], "#INCLUDE")) return;
    const Path file = source.file.parent_path() / (words.size() > 1 ? unquoted(words[1]) : "");
    std::error_code ignored;
    if (words[0] != "#INCLUDE") {
      if (!std::filesystem::is_regular_file(file, ignored)) return;
      report(origin, Severity::warning,
             fmt::format("this is a comment; to read the file, write #INCLUDE {}", words[1]));
      return;
    }
    auto includers = source.includers;
    includers.push_back(source.file);
    const auto is_same = [&](const Path& other) { return std::filesystem::equivalent(file, other, ignored); };
    if (words.size() == 1) {
      report(origin, Severity::error, "#INCLUDE needs a file name");
    } else if (std::ranges::any_of(includers, is_same)) {
      report(origin, Severity::error, fmt::format("{} would include itself", file.string()));
    } else {
      includes_.push_back({file, origin, std::move(includers)});
    }
  }

  void read_line(std::string_view line, const Origin& origin) {
    const auto text = trim(line);
    const auto name = text.substr(0, text.find_first_of(" [="));
    Setting setting{.name = upper(name), .label = std::string{name}, .origin = origin};
    auto rest = text.substr(name.size());
    if (trim(rest).starts_with('[') && (rest.starts_with('[') || is_family(setting.name))) {
      if (rest.find(']') == std::string_view::npos) {
        report(origin, Severity::warning, fmt::format("the [ after {} is never closed; the line has no effect", name));
        return;
      }
      const auto [index, after] = cut(trim(rest).substr(1), "]");
      setting.index = trim(index);
      setting.label += "[" + setting.index + "]";
      rest = after;
    }
    if (name != setting.name) setting.misspelling = "its lower-case letters";
    if (is_family(setting.name)) {
      read_attributes(setting, rest);
      return;
    }
    if (line.starts_with(' ')) setting.misspelling = "not starting in column 1";
    rest = trim(rest);
    setting.value = trim(rest.starts_with('=') ? rest.substr(1) : rest);
    setting.origin.setting = Name{setting.label + " " + join_words(setting.value)};
    settings_.push_back(std::move(setting));
  }

  void read_attributes(const Setting& family, std::string_view text) {
    const auto all = assignments(text);
    if (has_open_quote(text))
      report(family.origin, Severity::warning,
             fmt::format("{}: a quote is not closed; a # begins a comment even within one", family.label));
    if (all.empty()) report(family.origin, Severity::warning, fmt::format("{} sets nothing", family.label));
    for (const auto& [assignment, had_blanks] : all) {
      const auto [left, value] = cut(assignment, "=");
      if (left.empty() || left.size() == assignment.size()) {
        report_stray_word(family, assignment);
        continue;
      }
      const auto [attribute, qualifier] = cut(left, "[");
      auto& setting = settings_.emplace_back(family);
      setting.attribute = upper(attribute);
      setting.qualifier = cut(qualifier, "]").first;
      setting.value = value;
      setting.label = fmt::format("{} {}", family.label, left);
      setting.origin.setting = Name{fmt::format("{}={}", setting.label, setting.is_secret() ? hidden_value : value)};
      if (attribute != setting.attribute) setting.misspelling = "its lower-case letters";
      if (had_blanks) setting.misspelling = "the blanks around =";
    }
  }

  void report_stray_word(const Setting& family, std::string_view word) {
    const auto shown = family.name == "CLIENTCFG" ? "a word" : fmt::format("'{}'", word);  // it may be a key
    const auto* const hint = family.name == "RMCFG" && upper(word) == "PBS" ? "TYPE=PBS" : "ATTRIBUTE=value";
    report(family.origin, Severity::warning, fmt::format("{}: {} has no effect; write {}", family.label, shown, hint));
  }

  static std::string join_words(std::string_view text) {
    const auto words = split(text);
    return join({words.begin(), words.end()}, " ");
  }

  Diagnostics& diagnostics_;
  std::vector<Setting> settings_;
  std::deque<Source> includes_;
};

}  // namespace

std::vector<Setting> lex_config(std::string_view text, const Path& file, Diagnostics& diagnostics) {
  return Lexer{diagnostics}.run(text, file);
}

std::string read_config_text(const Path& file) {
  auto text = read_file(file, max_file_bytes);
  require_plain_text(text, file);
  return text;
}

}  // namespace lanai
