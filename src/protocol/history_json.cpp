// The history's reports as JSON.
#include "protocol/history_report.hpp"
#include "protocol/json_codec.hpp"

namespace lanai {

LANAI_REPORT(EventListing);
LANAI_REPORT(UsageReport);
LANAI_REPORT(AlertListing);
LANAI_REPORT(PerfmonReport);
LANAI_REPORT(QueryRanking);
LANAI_BOTH_WAYS(SwitchRequest);
LANAI_BOTH_WAYS(LoggedQuery);

}  // namespace lanai
