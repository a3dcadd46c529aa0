// lanai-openpbs, which the daemon runs.
#include "openpbs/openpbs.hpp"

int main() { return lanai::child::serve<lanai::openpbs::OpenPbs>(); }
