// What-if's requests and reports as JSON.
#include "protocol/advice_report.hpp"
#include "protocol/json_codec.hpp"

namespace lanai {

LANAI_REPORT(WhatIfReport);
LANAI_REPORT(RequestOutlook);
LANAI_BOTH_WAYS(WhatIfRequest);

}  // namespace lanai
