// What each of a server's resources is to the scheduler.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/resources.hpp"
#include "torque/record.hpp"

namespace lanai::openpbs {

using torque::Attribute;
using torque::Record;

class Definitions {
 public:
  enum class Role : std::uint8_t {
    none,       // nothing that a vnode has
    counted,    // and used up by each chunk
    flag,       // a feature: fast
    word,       // a feature: rack=r1
    threshold,  // a feature of the vnodes that have enough: speed>=3
  };

  // Only the resources that every server has. Any other that is True is a flag.
  Definitions() = default;
  // From pbs_statrsc.
  static Definitions declared(std::span<const Record> resources);
  // What a dump shows of its resources.
  struct Evidence {
    std::span<const Record> declared;  // the site's own, if the dump has them
    std::span<const Record> vnodes;
    std::span<const Record> jobs;
    const std::set<std::string>& quoted_numbers;
  };
  // For a dump. It adds a warning for each resource that a job asks for, and whose type it can only guess.
  static Definitions guessed(const Evidence& evidence, std::vector<std::string>& warnings);

  [[nodiscard]] Role role(std::string_view name, std::string_view value) const;
  [[nodiscard]] bool is_size(std::string_view name) const;
  [[nodiscard]] bool is_counted_server_wide(std::string_view name) const;

  // The model's name and amount: procs for ncpus, scratch-MB for a site's own size. Throws Error.
  enum class Rounding : bool { down, up };
  [[nodiscard]] Resources::Entry amount(std::string_view name, std::string_view value, Rounding rounding) const;
  // The way back: the server's name, and an amount as exec_vnode has it.
  [[nodiscard]] std::string written(Name name, Amount amount) const;

 private:
  struct Definition {
    Role role = Role::none;
    bool is_size = false;
    bool is_server_wide = false;
  };

  std::map<std::string, Definition, std::less<>> all_;
  bool guesses_ = false;
};

// For a flag, a word or a threshold.
Name feature_for(Definitions::Role role, std::string_view name, std::string_view value);
// What a job that asks for the resource finds on the vnode now.
std::string_view value_on(const Record& vnode, std::string_view resource);
// Whether a vnode has what such a feature asks for.
bool has_feature(const Record& vnode, std::string_view feature);

}  // namespace lanai::openpbs
