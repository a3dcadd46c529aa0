// The program lanai-openpbs, which the daemon runs as a child process to talk to OpenPBS.
#include "openpbs/openpbs.hpp"

int main() { return lanai::child::serve<lanai::openpbs::OpenPbs>(); }
