// The program lanai-loadleveler, which the daemon runs as a child process to talk to LoadLeveler.
#include "loadleveler/loadleveler.hpp"

int main() { return lanai::child::serve<lanai::loadleveler::LoadLeveler>(); }
