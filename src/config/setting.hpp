// Setting: one assignment in maui.cfg as text, before it is interpreted. It is either a plain `NAME value` line, or one
// ATTRIBUTE=value word of a family's line. A family is a parameter that takes attributes, as in USERCFG[alice]
// MAXJOB=2.
#pragma once

#include <cstdint>
#include <string>

#include "model/config_location.hpp"

namespace lanai {

// The file name in the ConfigLocation of a setting that the `changeparam` command has made.
inline const Name changeparam_file{"changeparam"};

// Shown in place of a secret.
inline constexpr std::string_view hidden_value = "[HIDDEN]";

struct Setting {
  // Which part of a limit the setting gives. Maui 3.0 has separate parameters for the soft value, the hard value and an
  // on/off switch. Every other setting is `whole`.
  enum class Part : std::uint8_t { whole, soft, hard, on_off };

  std::string name;       // in upper case: DEFERTIME, USERCFG
  std::string index;      // alice, of USERCFG[alice]
  std::string attribute;  // in upper case: MAXJOB; empty for a plain parameter
  std::string qualifier;  // USER, of MAXJOB[USER]
  std::string value;
  std::string label;  // the setting as written, without its value, for use in messages
  ConfigLocation origin;
  std::string misspelling;  // why Maui would have skipped the line, such as "its lower-case letters"; or empty
  bool old_name = false;    // it was written under a Maui 3.0 name, which has been translated
  Part part = Part::whole;
  bool switched_off = false;  // a Maui 3.0 limit whose MAX...POLICY line is OFF

  // The setting's key in the table of parameters, such as DEFERTIME or USERCFG.MAXJOB.
  [[nodiscard]] std::string key() const { return attribute.empty() ? name : name + "." + attribute; }
  // Whether the value is a key or the like, which must never be shown.
  [[nodiscard]] bool is_secret() const;
  // For a plain parameter: whether it applies to all partitions, and not only to one that its index names.
  [[nodiscard]] bool is_global() const { return index.empty() || index == "0" || index == "ALL" || index == "DEFAULT"; }

  LANAI_FIELDS(name, index, attribute, qualifier, value, label, origin, misspelling, old_name, part, switched_off)
};

LANAI_ENUM(Setting::Part, whole, soft, hard, on_off)

}  // namespace lanai
