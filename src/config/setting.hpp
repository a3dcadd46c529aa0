// One NAME value, or one ATTRIBUTE=value of a family's line, before it has a meaning.
#pragma once

#include <cstdint>
#include <string>

#include "model/config_location.hpp"

namespace lanai {

// Stands for the file in the ConfigLocation of what that command has set.
inline const Name changeparam_file{"changeparam"};

inline constexpr std::string_view hidden_value = "[HIDDEN]";

struct Setting {
  // Maui 3.0 spreads a limit over three parameters.
  enum class Part : std::uint8_t { whole, soft, hard, on_off };

  std::string name;       // in upper case: DEFERTIME, USERCFG
  std::string index;      // alice, of USERCFG[alice]
  std::string attribute;  // in upper case: MAXJOB
  std::string qualifier;  // USER, of MAXJOB[USER]
  std::string value;
  std::string label;  // how a message names it: as written, without the value
  ConfigLocation origin;
  std::string misspelling;  // why Maui skipped it, if it did: "its lower-case letters"
  bool old_name = false;
  Part part = Part::whole;
  bool switched_off = false;  // by the MAX...POLICY line that goes with it

  // Its name in the table of parameters: DEFERTIME, USERCFG.MAXJOB.
  [[nodiscard]] std::string key() const { return attribute.empty() ? name : name + "." + attribute; }
  [[nodiscard]] bool is_secret() const { return attribute == "CSKEY" || attribute == "WEBHOOK"; }
  // For a plain parameter: whether it is about no partition in particular.
  [[nodiscard]] bool is_global() const { return index.empty() || index == "0" || index == "ALL" || index == "DEFAULT"; }
};

}  // namespace lanai
