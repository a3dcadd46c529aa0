// One request on its way to an answer: what every route's handler works with.
#pragma once

#include <functional>
#include <mutex>

#include "daemon/api/access.hpp"
#include "daemon/loop/loop.hpp"
#include "protocol/json.hpp"

namespace lanai {

class Monitor;

// What the API needs of the daemon. All are called from many threads at once.
struct ApiServices {
  std::function<Moment()> clock;
  std::function<void()> wake;
  std::function<void()> look;
  // Runs the task on the loop's thread, waits for it, and throws what it throws.
  std::function<void(const std::function<void(Loop&, Moment)>&)> on_loop;
  // As change_config, and the deed is recorded. Throws Error.
  std::function<Diagnostics(std::string_view line, const AuditRecord&)> change_setting;
  std::function<std::vector<AuditRecord>(const std::string& user, std::int64_t most)> audit_records;
  std::function<void()> shut_down;
  // Reads maui.cfg again, records that in the deed's name, and returns its warnings. Throws Error if it is refused.
  std::function<Diagnostics(const AuditRecord&)> reload;
  // What is wrong with the daemon apart from its loop and its monitor.
  std::function<std::vector<std::string>()> problems = [] { return std::vector<std::string>{}; };
  std::string daemon_user;
  Instant started;
  std::function<Path(const Config&)> log_folder;
  Monitor* monitor = nullptr;
  std::function<bool()> is_stopping = [] { return false; };
};

// The reports that were made from the latest View, so that a crowd that asks for the same costs no more than one.
class ReportCache {
 public:
  using Text = std::shared_ptr<const std::string>;

  Text get(const std::shared_ptr<const View>& view, const std::string& key, const std::function<std::string()>& make);

 private:
  std::mutex mutex_;
  std::weak_ptr<const View> view_;
  std::map<std::string, Text> texts_;
  std::size_t bytes_ = 0;
};

// Its calls throw Rejection or Error.
class Exchange {
 public:
  Exchange(const ApiRequest& its_request, const StatusPublisher& publisher, const ApiServices& its_services,
           ReportCache& cache);

  // Empty if it is not given.
  [[nodiscard]] std::string_view parameter(std::string_view name) const { return request.parameter(name); }
  [[nodiscard]] bool has(std::string_view name) const { return request.query.contains(name); }
  // One that is not negative.
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view name) const { return request.number(name); }

  // It may lack a View.
  [[nodiscard]] const Status& status() const { return status_; }
  void refresh() { status_ = publisher_.get(); }
  // Whether the resource manager fails, or is slow to answer.
  [[nodiscard]] bool is_stale() const;
  // These wait a moment for the first read. The later ones also have the manager read for a job that is not yet known.
  const View& view();
  const View& view_knowing(const std::vector<std::string>& expressions);
  // For a whole array, the job of it that is next to start.
  JobIndex job_named(std::string_view id);
  // The caller's name, if a resource manager hides other users' jobs from the caller.
  [[nodiscard]] std::optional<std::string_view> restricted_reader() const;
  // A pattern picks among the jobs that the caller may change. A job that is named must be one of them.
  std::vector<JobIndex> jobs_to_change(const std::vector<std::string>& expressions);

  [[nodiscard]] AuditRecord audit_record(std::string what) const {
    return {services.clock().wall, request.user, request.host, std::move(what)};
  }
  // For what a full disk must not prevent.
  void record_if_possible(std::string what);
  // As Loop::amend. Afterwards, view() has the change.
  void amend(const Amendment& amendment);

  template <typename Report>
  ApiResponse answer(Report report) {
    return {.head = to_json(Answer<Report>{circumstances(), std::move(report)})};
  }
  // For a report that depends on nothing but the View, the path, the query and restricted_reader().
  ApiResponse shared_answer(const auto& make) {
    return shared_text([&] { return to_json(make(*status_.view)); });
  }

  const ApiRequest& request;
  const ApiServices& services;
  const Caller caller;
  std::vector<std::string> notices;

 private:
  void look_for(const std::function<bool(const View&)>& knows);
  [[nodiscard]] std::string hint_on_absent_job(std::string_view id) const;
  [[nodiscard]] Circumstances circumstances() const;
  ApiResponse shared_text(const std::function<std::string()>& make);

  const StatusPublisher& publisher_;
  ReportCache& cache_;
  Status status_;
};

}  // namespace lanai
