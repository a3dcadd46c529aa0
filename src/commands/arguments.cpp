#include "commands/arguments.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

#include "base/text.hpp"

namespace lanai {

Arguments::Arguments(const std::string& command, const std::string& description, std::span<char* const> words)
    : app_{std::make_unique<CLI::App>(description, command)}, words_{words.rbegin(), words.rend()} {
  app_->set_version_flag("--version", "lanai " PACKAGE_VERSION);
}

Arguments::~Arguments() = default;

void Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
}

void Arguments::option(const std::string& names, std::string& value, const std::string& help, Need need) {
  app_->add_option(names, value, help)
      ->required(need == Need::required)
      ->type_name(names.starts_with('-') ? "VALUE" : "");
}

void Arguments::option(const std::string& names, std::vector<std::string>& values, const std::string& help, Need need) {
  app_->add_option(names, values, help)->required(need == Need::required)->type_name("VALUE");
}

// One word is one value: CLI11 would otherwise take the pattern [12] for a list.
void Arguments::list(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  list_ = &values;
  app_->allow_extras();
  app_->add_option(name, values.emplace_back(), help)->required()->type_name("...");
}

void Arguments::examples(const std::string& text) { app_->footer("Examples:\n" + text); }

void Arguments::parse() {
  try {
    app_->parse(words_);
    for (const auto& word : app_->remaining()) {
      if (word.starts_with('-') && word != "--") throw CLI::ExtrasError{std::vector{word}};
      if (word != "--" && list_ != nullptr) list_->push_back(word);
    }
  } catch (const CLI::Success& done) {
    throw Exit{app_->exit(done)};
  } catch (const CLI::ParseError& error) {
    std::cerr << "ERROR:    " << printable(error.what()) << "\nSee: " << app_->get_name() << " --help\n";
    throw Exit{1};
  }
}

}  // namespace lanai
