// A command's flags. This keeps CLI11, which is slow to compile, in one file.
#pragma once

#include <memory>
#include <span>
#include <string>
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
  void examples(const std::string& text);

  // Throws Exit.
  void parse();

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> words_;
  std::vector<std::string>* list_ = nullptr;
};

}  // namespace lanai
