// A command's flags. This keeps CLI11, which is slow to compile, in one file.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace lanai {

// Ends a command that has said all it had to: help, a version, or a complaint about its flags.
struct Exit {
  int status = 0;
};

class Arguments {
 public:
  enum class Need : bool { optional, required };

  Arguments(const std::string& command, const std::string& description, std::span<char* const> words);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments();

  // `names` are as in "-v,--verbose". A name without a dash is positional.
  void flag(const std::string& names, bool& value, const std::string& help);
  void option(const std::string& names, std::string& value, const std::string& help, Need need = Need::optional);
  // It may be given again, and takes every word up to the next flag.
  void option(const std::string& names, std::vector<std::string>& values, const std::string& help,
              Need need = Need::optional);
  void list(const std::string& name, std::vector<std::string>& values, const std::string& help);
  // A paragraph for --help and the man page, and lines to try.
  void about(const std::string& text, const std::vector<std::string>& examples);

  // Throws Exit.
  void parse();

 private:
  [[nodiscard]] std::string man_page() const;

  std::unique_ptr<CLI::App> app_;
  std::string about_;
  std::vector<std::string> examples_;
  std::vector<std::string> words_;
  std::vector<std::string>* list_ = nullptr;
};

// Throws Error, naming what it is for, unless the text is a whole number that is not negative.
std::int64_t count_in(std::string_view text, std::string_view purpose);
// The place of the one flag that is set. Throws Error unless there is just one. `names` lists them for the message.
std::size_t only_choice(std::span<const bool> flags, std::string_view names);

}  // namespace lanai
