// In whose name a job runs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/hash.hpp"
#include "base/name.hpp"

namespace lanai {

inline const Name default_name{"DEFAULT"};

enum class CredentialKind : std::uint8_t { user, group, account, queue, qos, system };
inline constexpr std::array credential_kinds{CredentialKind::user,  CredentialKind::group, CredentialKind::account,
                                             CredentialKind::queue, CredentialKind::qos,   CredentialKind::system};
// In that order. The words and the numbers are stored, so they never change.
inline constexpr std::array<std::string_view, 6> credential_words{"user", "group", "account", "class", "qos", "system"};

inline std::string_view to_string(CredentialKind kind) { return credential_words.at(static_cast<std::size_t>(kind)); }

inline std::optional<CredentialKind> credential_kind_named(std::string_view word) {
  const auto* const found = std::ranges::find(credential_words, word);
  if (found == credential_words.end()) return std::nullopt;
  return static_cast<CredentialKind>(found - credential_words.begin());
}

struct Credential {
  CredentialKind kind = CredentialKind::system;
  Name name;

  [[nodiscard]] std::size_t hash() const {
    std::size_t seed = 0;
    mix_hash(seed, kind, name);
    return seed;
  }
  friend bool operator==(const Credential&, const Credential&) = default;
};

// Every job has it.
inline const Credential whole_system{CredentialKind::system, default_name};

struct Credentials {
  Name user;
  Name group;
  Name account;
  Name queue;                    // Maui's class
  Name qos;                      // as requested
  bool qos_granted = false;      // by an administrator, so that no access list has a say
  Name manager;                  // the tag of its resource manager
  Name project;                  // as the resource manager's own limits name it
  bool resists_requeue = false;  // the job is not rerunnable; see credentials_of()

  [[nodiscard]] Credential operator[](CredentialKind kind) const {
    switch (kind) {
      case CredentialKind::user: return {kind, user};
      case CredentialKind::group: return {kind, group};
      case CredentialKind::account: return {kind, account};
      case CredentialKind::queue: return {kind, queue};
      case CredentialKind::qos: return {kind, qos};
      case CredentialKind::system: break;
    }
    return whole_system;
  }
  [[nodiscard]] bool include(Credential credential) const { return (*this)[credential.kind] == credential; }

  [[nodiscard]] std::size_t hash() const {
    std::size_t seed = 0;
    mix_hash(seed, user, group, account, queue, qos, manager, project);
    return seed;
  }
  friend bool operator==(const Credentials&, const Credentials&) = default;
};

}  // namespace lanai
