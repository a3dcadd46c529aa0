// Finds out who calls, paces them, has each request answered in its lane, and counts it.
#pragma once

#include <array>
#include <atomic>

#include "api/api.hpp"
#include "api/http_server.hpp"
#include "api/pacer.hpp"
#include "base/workers.hpp"

namespace lanai {

class Reception {
 public:
  explicit Reception(const Api& api);
  Reception(const Reception&) = delete;
  Reception& operator=(const Reception&) = delete;
  ~Reception() { close(); }

  // It does not wait.
  void receive(const std::shared_ptr<Errand>& errand);
  // Drops the errands that have not begun, and all later ones. Waits for the others.
  void close();

 private:
  void admit(const std::shared_ptr<Errand>& errand);
  [[nodiscard]] std::string remote_user(const Errand& errand, const Config& config) const;
  void line_up(const std::shared_ptr<Errand>& errand, std::int64_t most_queries);
  [[nodiscard]] Workers& lane_of(const Errand& errand);
  [[nodiscard]] ApiResponse serve(const Errand& errand) const;
  void reply(Errand& errand, ApiResponse response) const;

  const Api& api_;
  std::string realm_;
  Pacer pacer_;
  std::atomic<std::int64_t> queries_ = 0;  // of ordinary users, in a lane or being answered
  std::array<Workers, 5> lanes_;
  // Apart, so that a munged that hangs holds up nobody on this host.
  Workers local_desk_;
  Workers remote_desk_;
};

}  // namespace lanai
