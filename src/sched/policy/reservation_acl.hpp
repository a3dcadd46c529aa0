// Evaluates a reservation's access control list (ACL): whether it admits a job, and on what conditions. Placement uses
// the result to decide which reserved nodes the job may use.
#pragma once

#include <optional>

#include "model/reservation.hpp"

namespace lanai {

// The properties of a job that an ACL can test.
struct AclSubject {
  const Credentials& credentials;
  Amount procs = 0;
  bool preemptee = false;
  Name named_reservation;  // the reservation that the job names; may be empty
};

// The conditions on which a reservation admits a job.
struct Admission {
  Seconds max_overlap = 4 * forever;       // the longest that the job may overlap the reservation
  Affinity affinity = Affinity::positive;  // whether the job should prefer or avoid the reserved nodes

  [[nodiscard]] bool is_unconditional() const { return max_overlap == Admission{}.max_overlap; }
  friend bool operator==(const Admission&, const Admission&) = default;
};

// Nullopt if the job is not admitted. It must match every required entry, no refusing entry, and at least one ordinary
// entry if there are any. An empty ACL admits no job.
std::optional<Admission> admission(const Reservation& reservation, const AclSubject& subject);
// The credentials of which a job must have at least one to be admitted, for indexing reservations. Nullopt if the ACL
// could admit a job in some other way.
std::optional<std::vector<Credential>> credentials_required_by(const Reservation& reservation);

}  // namespace lanai
