// The table of every parameter that Maui or Lanai knows. It drives the parser and the reference page.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace lanai {

struct Config;
class Value;

enum class Support : std::uint8_t {
  applied,
  pending,      // Maui applies it, and Lanai does not
  restriction,  // the same, and running without it would let jobs do what the site forbids
  inert,        // Maui never applied it either
  needless,     // it tunes something that Lanai does not have
};

// Stores the value in the Config. For a parameter that is not applied, it only checks the value.
using Reader = void (*)(Config&, Value&);

struct Parameter {
  std::string_view families;  // blank-separated; empty for a plain parameter
  std::string_view names;     // blank-separated, all read alike
  Support support = Support::applied;
  Reader read = nullptr;
  std::string_view text;        // what it does, or why it does not
  bool sensitive = false;       // it grants rights or acts on running jobs, and so must be spelt as Maui wanted
  bool takes_brackets = false;  // its reader deals with an [index] on a plain name, or a [qualifier] on an attribute
  bool is_new = false;          // Maui has no such parameter
};

inline constexpr std::string_view credential_families = "USERCFG GROUPCFG ACCOUNTCFG CLASSCFG QOSCFG SYSCFG";

std::span<const Parameter> applied_parameters();
std::span<const Parameter> unapplied_parameters();

// By key: DEFERTIME, USERCFG.MAXJOB. Where two rows cover a key, the earlier one holds.
const std::map<std::string, const Parameter*, std::less<>>& parameters_by_key();
// Whether a name takes ATTRIBUTE=value words: USERCFG, RMCFG, ...
bool is_family(std::string_view name);

}  // namespace lanai
