#include "config/parameters/old_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/value.hpp"

namespace lanai {
namespace {

using OldNames = std::map<std::string, ModernName, std::less<>>;

// Maps old_prefix + OLD to new_prefix + NEW for each word OLD=NEW. A word without = is both OLD and NEW.
void add(OldNames& names, std::string_view old_prefix, std::string_view new_prefix, std::string_view words) {
  for (const auto word : split(words)) {
    const auto [old_name, new_name] = cut(word, "=");
    names[fmt::format("{}{}", old_prefix, old_name)].key =
        fmt::format("{}{}", new_prefix, new_name.empty() ? old_name : new_name);
  }
}

// Adds Maui 3.0's three names (hard, soft, on/off) for each limit of `who`: USER, GROUP or ACCOUNT.
void add_limits(OldNames& names, std::string_view who, std::string_view words) {
  for (const auto word : split(words)) {
    const auto [what, attribute] = cut(word, "=");
    const auto key = fmt::format("{}CFG.{}", who, attribute);
    names[fmt::format("MAX{}PER{}COUNT", what, who)] = {key, Setting::Part::hard};
    names[fmt::format("SMAX{}PER{}COUNT", what, who)] = {key, Setting::Part::soft};
    names[fmt::format("MAX{}PER{}POLICY", what, who)] = {key, Setting::Part::on_off};
  }
}

// The names that RMNAME[0], SRNAME[1] and QOSNAME[2] give to numeric indexes, by family and index.
using Numbering = std::map<std::pair<std::string, std::string>, std::string>;

// Removes those three parameters from `settings`.
Numbering take_numbering(std::vector<Setting>& settings) {
  Numbering numbering;
  std::erase_if(settings, [&](const Setting& setting) {
    if (setting.name != "RMNAME" && setting.name != "SRNAME" && setting.name != "QOSNAME") return false;
    const auto family = setting.name.substr(0, setting.name.find("NAME")) + "CFG";
    numbering[{family, setting.index}] = cut(setting.value, blanks).first;
    return !setting.value.empty();
  });
  return numbering;
}

void rename(Setting& setting, const ModernName& modern, const Numbering& numbering) {
  const auto [name, attribute] = cut(modern.key, ".");
  setting.name = name;
  setting.attribute = attribute;
  setting.old_name = true;
  setting.part = modern.part;
  if (modern.part != Setting::Part::whole) setting.index = "DEFAULT";
  if (const auto named = numbering.find({setting.name, setting.index}); named != numbering.end()) {
    setting.index = named->second;
  }
}

// As in Maui, plain parameters are applied first, then the on/off switches of limits, then families' attributes. What
// `changeparam` has set comes last.
int application_order(const Setting& setting) {
  if (setting.origin.file == changeparam_file) return 3;
  if (setting.part == Setting::Part::on_off) return 1;
  return setting.attribute.empty() || setting.old_name ? 0 : 2;
}

}  // namespace

const OldNames& old_names() {
  static const auto table = [] {
    OldNames names;
    add(names, "", "",
        "ADMINS=ADMIN1 AFSWEIGHT=FSACCOUNTWEIGHT GFSWEIGHT=FSGROUPWEIGHT UFSWEIGHT=FSUSERWEIGHT "
        "BACKFILLTYPE=BACKFILLPOLICY DIRECTSPECWEIGHT=CREDWEIGHT SERVICETARGETWEIGHT=SERVICEWEIGHT");
    add(names, "RM", "RMCFG.", "AUTHTYPE CONFIGFILE EPORT HOST LOCALDISKFS NAME NMPORT PORT SERVER=HOST TIMEOUT TYPE");
    add(names, "BANK", "AMCFG.",
        "APPENDMACHINENAME CHARGEPOLICY DEFERONJOBFAILURE=JFACTION FALLBACKACCOUNT FLUSHINTERVAL HOST PORT "
        "PROTOCOL=WIREPROTOCOL SERVER=HOST TIMEOUT TYPE");
    add(names, "QOS", "QOSCFG.", "FLAGS=QFLAGS NAME=ID PRIORITY QTWEIGHT TARGETQT=QTTARGET TARGETXF=XFTARGET XFWEIGHT");
    add(names, "SR", "SRCFG.",
        "ACCESS ACCOUNTLIST CHARGEACCOUNT CLASSLIST DAYS DEPTH ENDTIME FEATURES=NODEFEATURES FLAGS GROUPLIST HOSTLIST "
        "IDLETIME MAXTIME NAME PARTITION PERIOD PRIORITY QOSLIST RESOURCES STARTTIME TASKCOUNT TPN USERLIST WENDTIME "
        "WSTARTTIME");
    for (const auto* const who : {"USER", "GROUP", "ACCOUNT"}) {
      add_limits(names, who, "JOB=MAXJOB JOBQUEUED=MAXIJOB PROC=MAXPROC PROCSECOND=MAXPS");
    }
    add_limits(names, "USER", "NODE=MAXNODE");
    return names;
  }();
  return table;
}

void modernise(std::vector<Setting>& settings) {
  const auto numbering = take_numbering(settings);
  for (auto& setting : settings) {
    if (const auto old = old_names().find(setting.name); old != old_names().end()) {
      rename(setting, old->second, numbering);
    }
  }
  std::ranges::stable_sort(settings, {}, application_order);
  for (const auto& toggle : settings) {
    if (toggle.part != Setting::Part::on_off || parse_boolean(toggle.value) != false) continue;
    for (auto& setting : settings)
      setting.switched_off = setting.switched_off || (setting.old_name && setting.key() == toggle.key());
  }
}

}  // namespace lanai
