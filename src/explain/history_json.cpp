// The history's reports as JSON.
#include "explain/history_report.hpp"
#include "explain/json_codec.hpp"

namespace lanai {

LANAI_REPORT(EventListing);
LANAI_REPORT(UsageReport);
LANAI_REPORT(EpisodeListing);
LANAI_REPORT(PerfmonReport);
LANAI_REPORT(QueryRanking);
LANAI_BOTH_WAYS(SwitchRequest);
LANAI_BOTH_WAYS(LoggedQuery);

}  // namespace lanai
