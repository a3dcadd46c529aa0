// Whether a reservation's access list lets a job in.
#pragma once

#include <optional>

#include "model/reservation.hpp"

namespace lanai {

struct AclSubject {
  const Credentials& credentials;
  Amount procs = 0;
  bool preemptee = false;
  Name asks_for;  // a reservation, by name
};

struct Admission {
  Seconds most_overlap = 4 * forever;  // of the job's time with the reservation's
  Affinity affinity = Affinity::positive;

  [[nodiscard]] bool is_unconditional() const { return most_overlap == Admission{}.most_overlap; }
  friend bool operator==(const Admission&, const Admission&) = default;
};

std::optional<Admission> admission(const Reservation& reservation, const AclSubject& visitor);
// Those of which a job must have one to be admitted. Nullopt if it could get in otherwise.
std::optional<std::vector<Credential>> keys_to(const Reservation& reservation);

}  // namespace lanai
