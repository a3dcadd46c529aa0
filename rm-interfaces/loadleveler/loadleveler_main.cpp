// lanai-loadleveler, which the daemon runs.
#include "loadleveler/loadleveler.hpp"

int main() { return lanai::child::serve<lanai::loadleveler::LoadLeveler>(); }
