// Lanai's place as the server's scheduler, which brings events and qrun, and lets it resume jobs.
#pragma once

#include "openpbs/library.hpp"

namespace lanai::openpbs {

class Registration {
 public:
  // Throws ServerRefuses if the place cannot be had, and Error if the server is lost.
  Registration(const Library& library, const Link& primary, const std::string& server);

  [[nodiscard]] int descriptor() const { return secondary_.handle(); }
  // The jobs that qrun is waiting for.
  [[nodiscard]] const std::vector<std::string>& runs() const { return runs_; }
  // These throw Error if the server is lost.
  void take_command();
  std::optional<Refusal> answer_run(const std::string& job, const std::string& denial);

 private:
  void end_cycle() const;

  const Library& library_;
  const Link& primary_;
  Link secondary_;
  std::vector<std::string> runs_;
};

}  // namespace lanai::openpbs
