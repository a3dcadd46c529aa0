// The routes under /v1/, apart from how requests arrive.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "daemon/board.hpp"
#include "daemon/loop.hpp"
#include "explain/report.hpp"

namespace lanai {

struct ApiRequest {
  std::string user;  // as the kernel knows the caller
  std::string method;
  std::string path;
  std::map<std::string, std::string, std::less<>> query;
  std::string body;
};

struct ApiResponse {
  unsigned status = 200;
  std::string body;
};

// Called from many threads at once.
class Api {
 public:
  struct Services {
    std::function<Moment()> clock;
    std::function<void()> wake;
    std::function<void()> look;
    // As Loop::change_holds, on the loop's thread.
    std::function<std::vector<std::string>(const HoldChange&, std::span<const Job* const>)> change_holds;
    // As Loop::amend, on the loop's thread.
    std::function<std::shared_ptr<const View>(const Amendment&)> amend;
    std::function<void(std::string)> log;
  };

  Api(const Board& board, Services services, std::string daemon_user)
      : board_{board}, services_{std::move(services)}, daemon_user_{std::move(daemon_user)} {}

  [[nodiscard]] ApiResponse handle(const ApiRequest& request) const;

 private:
  [[nodiscard]] std::string route(const ApiRequest& request) const;
  [[nodiscard]] std::string list_jobs(const ApiRequest& request) const;
  [[nodiscard]] std::string show_job(const ApiRequest& request, std::string_view id) const;
  [[nodiscard]] std::string change_holds(const ApiRequest& request) const;
  [[nodiscard]] std::string set_priority(const ApiRequest& request) const;
  [[nodiscard]] std::string reserve(const ApiRequest& request) const;
  [[nodiscard]] std::string release(const ApiRequest& request) const;
  [[nodiscard]] Status status_knowing_jobs(const std::vector<std::string>& expressions) const;
  [[nodiscard]] Status current_status() const;
  [[nodiscard]] Status status_knowing(const std::function<bool(const View&)>& knows) const;
  [[nodiscard]] bool is_stale(const Status& status) const;
  [[nodiscard]] Circumstances circumstances(const Status& status) const;
  [[nodiscard]] std::string age_remark(const Status& status) const;

  const Board& board_;
  Services services_;
  std::string daemon_user_;
};

}  // namespace lanai
