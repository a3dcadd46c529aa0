// Brings the generic record types, in which TORQUE's jobs, nodes and queues are read, into the adapter's namespace.
#pragma once

#include "common/rm_record.hpp"

namespace lanai::torque {

using rm::Attribute;
using rm::is_true;
using rm::Record;
using rm::RecordVisitor;

}  // namespace lanai::torque
