// Whether it is safe to take Maui's place, and the locks that keep two schedulers apart.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/home.hpp"
#include "config/loader.hpp"

namespace lanai {

// One daemon for each home. Throws Error, naming the process that has it.
Descriptor lock_home(const Home& home);

// Takes Maui's own lock and writes our process id there, so that Maui cannot start and init scripts find us.
// Throws Error if Maui is running.
Descriptor take_mauis_place(const Home& home, const Config& config);

// So that nobody signals a later process that has the same id.
void clear_pid(const Descriptor& lock);

// The lines that Maui enforced and Lanai would not, as messages.
std::vector<std::string> unenforced_lines(const Diagnostics& diagnostics);
// The holds and coming reservations in the text of a maui.ck, as messages.
std::vector<std::string> unenforced_state(std::string_view checkpoint, std::string_view file, Instant now);

}  // namespace lanai
