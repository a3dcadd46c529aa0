// Limits on what runs, on what waits, and on one job.
#include <algorithm>
#include <array>

#include "base/size.hpp"
#include "base/text.hpp"
#include "config/parameters/readers.hpp"

namespace lanai {
namespace {

// An attribute's name, taken apart: O, MAX, I or J, what is counted, and PERUSER or PERJOB.
struct LimitName {
  explicit LimitName(std::string_view attribute) : is_override{attribute.starts_with('O')} {
    word = attribute == "MAX.WCLIMIT" ? "WCPERJOB" : attribute.substr(is_override ? 4 : 3);
    if (word.starts_with('I') || (word.starts_with('J') && !word.starts_with("JOB"))) {
      scope = word.starts_with('I') ? Scope::waiting : Scope::one_job;
      word.remove_prefix(1);
    }
    if (word.ends_with("PERJOB")) scope = Scope::one_job;
    per_user = word.ends_with("PERUSER");
    word = word.substr(0, word.rfind("PER"));
  }

  bool is_override;
  bool per_user = false;
  Scope scope = Scope::running;
  std::string_view word;
};

Measure measure_named(std::string_view word, const Value& value) {
  // In the order of Quantity.
  constexpr std::array<std::string_view, 6> words{"JOB", "PROC", "NODE", "WC", "PS", "PE"};
  const auto what = static_cast<Quantity>(std::ranges::find(words, word) - words.begin());
  if (what != Quantity::resource) return {what};
  if (word != "GRES") return {what, word == "MEM" ? resource::memory : resource::gpus};
  if (value.setting().qualifier.empty())
    value.refuse(Severity::warning, "has no effect without a resource: MAXGRES[matlab]=4");
  return {what, Name{value.setting().qualifier}};
}

// From [CLASS:long], or from [USER] for each user.
Credential second_dimension(const LimitName& name, const Value& value) {
  const auto& setting = value.setting();
  if (setting.qualifier.empty() || name.word == "GRES")
    return name.per_user ? Credential{CredentialKind::user} : whole_system;
  const auto [word, who] = cut(setting.qualifier, ":");
  const Credential other{kind_named_by(upper(word)), Name{who}};
  if (other.kind == CredentialKind::system || name.is_override || name.per_user) {
    value.refuse(Severity::warning,
                 "has no effect; a plain limit can take [USER], [GROUP], [ACCOUNT], [CLASS] or [QOS]");
  }
  if (other.kind == CredentialKind::user && !who.empty()) {
    value.refuse(
        Severity::warning,
        fmt::format("has no effect, as in Maui; the working spelling is USERCFG[{}] {}[{}:{}]={}", who,
                    setting.attribute, setting.name.substr(0, setting.name.find("CFG")), setting.index, setting.value));
  }
  return other;
}

bool maui_enforced(const LimitRule& rule, const Setting& setting, bool is_override) {
  if (rule.measure.what == Quantity::resource) return false;
  if (is_override) return true;
  const bool on_class = setting.name == "CLASSCFG";
  const auto what = rule.measure.what;
  if (rule.scope == Scope::one_job) {
    return what == Quantity::walltime ? on_class || setting.name == "USERCFG" || setting.name == "GROUPCFG" : on_class;
  }
  return rule.and_also == whole_system || (on_class && rule.and_also == Credential{CredentialKind::user});
}

Amount unit_of(const Measure& measure) {
  if (measure.what == Quantity::equivalents) return parts_of_equivalent;
  return measure.resource == resource::memory ? megabyte : 1;
}

void read_limit(Config& config, Value& value) {
  const auto& setting = value.setting();
  const LimitName name{setting.attribute};
  const LimitRule wanted{name.scope, measure_named(name.word, value), second_dimension(name, value)};
  auto& rules = name.is_override ? credential(config, value).overrides : credential(config, value).limits;
  auto rule = std::ranges::find_if(rules, [&](const LimitRule& each) {
    return each.scope == wanted.scope && each.measure == wanted.measure && each.and_also == wanted.and_also;
  });
  if (rule == rules.end()) rule = rules.insert(rule, wanted);
  if (setting.attribute != "MAX.WCLIMIT") {
    value.limit_into(rule->limit, unit_of(wanted.measure));
  } else if (const auto longest = value.duration_bound()) {
    rule->limit = value.sourced(Limit{.hard = longest->value.count()});
  } else {
    rule->limit.reset();
  }
  if (rule->limit && !maui_enforced(wanted, setting, name.is_override)) {
    value.report(Severity::note, "is enforced; in Maui it was not");
  }
  if (setting.old_name && name.word == "PROC" && setting.name != "USERCFG" && setting.part != Setting::Part::on_off) {
    value.report(Severity::note, "limits processors; Maui limited nodes by it");
  }
}

}  // namespace

std::vector<Parameter> limit_parameters() {
  using enum Support;
  const auto limit = [](std::string_view families, std::string_view names, std::string_view text) {
    return Parameter{.families = families, .names = names, .read = read_limit, .text = text, .takes_brackets = true};
  };
  return {
      {"", "SYSTEMMAXPROCPERJOB", applied, [](Config& c, Value& v) { c.max_procs_per_job = v.bound(); },
       "A wider job is deferred."},
      {"", "SYSTEMMAXJOBWALLTIME", applied, [](Config& c, Value& v) { c.max_walltime = v.duration_bound(); },
       "A longer job is deferred."},
      {"", "SYSTEMMAXPROCSECONDPERJOB", applied, [](Config& c, Value& v) { c.max_proc_seconds_per_job = v.bound(); },
       "A job of more processor-seconds is deferred."},
      limit(
          credential_families, "MAXJOB MAXPROC MAXNODE MAXPE MAXPS MAXWC MAXMEM MAXGPU MAXGRES",
          "On what runs: `N` or `soft,hard`. `MAXJOB[CLASS:long]` counts one class's jobs, `MAXJOB[USER]` each user's, "
          "and `MAXGRES[matlab]` names its resource."),
      limit(credential_families, "MAXIJOB MAXIPROC MAXINODE MAXIPE MAXIPS MAXIWC MAXIMEM MAXIGPU MAXIGRES",
            "The same, on the waiting jobs that are eligible."),
      limit(credential_families, "MAXJOBPERUSER MAXPROCPERUSER MAXNODEPERUSER MAXMEMPERUSER MAXGPUPERUSER",
            "The same as with `[USER]`."),
      limit(credential_families, "MAX.WCLIMIT MAXPROCPERJOB MAXNODEPERJOB MAXMEMPERJOB MAXGPUPERJOB MAXGRESPERJOB",
            "A larger job gets a batch hold."),
      limit("QOSCFG",
            "OMAXJOB OMAXPROC OMAXNODE OMAXPE OMAXPS OMAXWC OMAXMEM OMAXGPU OMAXGRES OMAXIJOB OMAXIPROC OMAXINODE "
            "OMAXIPE "
            "OMAXIPS OMAXIWC OMAXIMEM OMAXIGPU OMAXIGRES",
            "For this QOS's jobs, stands in for that limit on each of the five credentials."),
      limit("QOSCFG", "OMAXJPROC OMAXJNODE OMAXJPE OMAXJPS OMAXJWC OMAXJMEM",
            "For this QOS's jobs, stands in for the SYSTEMMAX bound."),
      {"CLASSCFG QOSCFG", "DEFAULT.WCLIMIT", applied,
       [](Config& c, Value& v) { credential(c, v).default_walltime = v.duration_bound(); },
       "The walltime of a job that names none."},
      {"", "NODEALLOCMAXPS", applied, [](Config& c, Value& v) { c.nodes.count_node_seconds = v.boolean(); },
       "Under SINGLEJOB, MAXPS counts node-seconds."},
  };
}

}  // namespace lanai
