#include "policy/qos.hpp"

#include "base/contains.hpp"

namespace lanai {
namespace {

// In the order in which they have their say.
constexpr std::array qos_sources{CredentialKind::user, CredentialKind::group, CredentialKind::account,
                                 CredentialKind::queue, CredentialKind::system};

QosAccess allowed_set(const Config& config, const Credentials& credentials) {
  QosAccess all;
  std::optional<QosAccess> ceiling;
  const auto add = [&](const std::vector<Name>& names, const Origin& origin) {
    for (const auto name : names) {
      if (!contains(all.allowed, name)) all.allowed.push_back(name);
    }
    all.origins.push_back(origin);
  };
  for (const auto kind : qos_sources) {
    const auto who = credential_of(credentials, kind);
    if (const auto* list = config.credentials.find(kind, who, &CredentialPolicy::qos_list)) {
      const auto& [names, rule] = list->value;
      if (rule == QosList::Rule::alone) return {names, {list->origin}};
      if (rule == QosList::Rule::ceiling) {
        if (!ceiling) ceiling = {names};
        std::erase_if(ceiling->allowed, [&](Name name) { return !contains(list->value.names, name); });
        ceiling->origins.push_back(list->origin);
      }
      add(names, list->origin);
    }
    if (const auto* fallback = config.credentials.find(kind, who, &CredentialPolicy::default_qos)) {
      add({fallback->value}, fallback->origin);
    }
  }
  return ceiling.value_or(all);
}

Name default_qos(const Config& config, const Credentials& credentials, const std::vector<Name>& allowed) {
  for (const auto kind : qos_sources) {
    const auto who = credential_of(credentials, kind);
    if (who.empty()) continue;
    for (const auto name : {who, default_name}) {
      const auto* choice = config.credentials.own(kind, name, &CredentialPolicy::default_qos);
      if (choice != nullptr && contains(allowed, choice->value)) return choice->value;
    }
  }
  return default_name;
}

}  // namespace

Name credential_of(const Credentials& credentials, CredentialKind kind) {
  switch (kind) {
    case CredentialKind::user: return credentials.user;
    case CredentialKind::group: return credentials.group;
    case CredentialKind::account: return credentials.account;
    case CredentialKind::queue: return credentials.queue;
    case CredentialKind::qos: return credentials.qos;
    case CredentialKind::system: break;
  }
  return default_name;
}

QosAccess qos_access(const Config& config, const Credentials& credentials) {
  auto access = allowed_set(config, credentials);
  const bool may_use = credentials.qos == default_name || contains(access.allowed, credentials.qos);
  access.granted = may_use ? credentials.qos : default_qos(config, credentials, access.allowed);
  access.denied = !may_use && config.known_qos.contains(credentials.qos);
  return access;
}

}  // namespace lanai
