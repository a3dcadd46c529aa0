// What-if's requests and reports as JSON.
#include "explain/advice_report.hpp"
#include "explain/json_codec.hpp"

namespace lanai {

LANAI_REPORT(WhatIfReport);
LANAI_REPORT(RequestOutlook);
LANAI_BOTH_WAYS(WhatIfRequest);

}  // namespace lanai
