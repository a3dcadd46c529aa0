// All that an OpenPBS server has said at one time, as the model has it.
#pragma once

#include "common/resource_manager.hpp"
#include "openpbs/hosts.hpp"
#include "openpbs/sched_config.hpp"

namespace lanai::openpbs {

// From the library or from a dump.
struct Records {
  Record server;
  std::vector<Record> resources;  // a dump has at most the site's own
  std::vector<Record> queues;
  std::vector<Record> vnodes;
  std::vector<Record> jobs;  // an array before its subjobs
  std::vector<Record> reservations;
  std::map<std::string, std::vector<Instant>> later_starts;  // of each standing reservation, by its id
  Record scheduler;
  SchedConfig sched_config;
  bool is_dump = false;
  std::set<std::string> quoted_numbers;  // see DumpFile
};

class Complex {
 public:
  explicit Complex(Records records);
  Complex(const Complex&) = delete;
  Complex& operator=(const Complex&) = delete;
  ~Complex() = default;

  [[nodiscard]] const PollResult& reading() const { return reading_; }
  // For one that the server has since forgotten, or has only in its history. Never fails.
  [[nodiscard]] Job read_job(const Record& record) const;
  // For a line of the accounting log. Throws Error.
  void read_run(const Record& record, Job& job) const;

  // For a job that waits, or a reservation that is asked for. Nothing if the vnodes have no room.
  [[nodiscard]] std::optional<std::string> exec_vnode(const std::string& id, const Allocation& allocation,
                                                      Hosts::When when) const;
  void note_start(std::string_view exec_vnode) { hosts_.occupy(exec_vnode, true); }
  // Whether the scheduler is to set its walltime.
  [[nodiscard]] bool shrinks_to_fit(const std::string& id) const {
    return wants_.contains(id) && wants_.at(id)->shrinks;
  }

 private:
  struct Want {
    std::string select;
    std::string place;
    bool shrinks = false;
  };

  // The server and its queues, in complex.cpp.
  [[nodiscard]] bool is_foreign(const Record& record) const;
  std::vector<Record> own_vnodes(std::vector<Record> vnodes);
  void add_server(const Records& records);
  void add_queue(const Record& record, const Records& records);
  void add_pool(const Record& record, std::string_view queue);
  void add_limits(const Record& record, std::string_view queue);
  void add_placement_sets(const Record& record, std::string_view queue);
  void add_unlisted_pool_use(const Record& record, std::string_view queue);
  [[nodiscard]] Name pool_name(std::string_view resource, std::string_view value, std::string_view queue) const;
  [[nodiscard]] Resources pool_needs(const Record& record, std::string_view queue) const;

  // Reservations, in complex_reservations.cpp.
  void add_reservation(const Record& record, std::span<const Instant> later_starts);
  void book(const Record& record, ManagersReservation reservation, std::string_view vnodes);
  void book_later_occurrences(const Record& record, const ManagersReservation& next, std::span<const Instant> starts);
  void add_rm_request(const Record& record, Window window, bool is_altered);

  // Jobs, in complex_jobs.cpp.
  void add_job(const Record& record);
  void add_subjobs(const Record& array, const Job& parent, const std::set<std::string, std::less<>>& listed);
  void hold_subjobs_beyond_their_limit();
  void remember(const Job& job, const Want& want);
  [[nodiscard]] Request request_of(const Want& want, Name queue) const;
  void read_request(const Record& record, Job& job) const;
  void read_job_wide_resources(const Record& record, Job& job) const;
  [[nodiscard]] Want want_of(const Record& record) const;

  PollResult reading_;
  RuleReview review_;
  std::string partition_;  // whose queues and vnodes are Lanai's
  Definitions definitions_;
  Hosts hosts_;
  ManagerInfo management_;
  std::vector<Queue> queues_;
  std::map<std::string, Record, std::less<>> chunk_defaults_;        // the server, under "", and the queues
  std::map<std::string, std::string, std::less<>> foreign_queues_;   // another scheduler's, with their partitions
  std::set<std::string, std::less<>> limited_;                       // the resources that some max_run_res is on
  std::multimap<std::string, Name, std::less<>> rules_by_resource_;  // those that cover the jobs that ask for it
  std::map<Name, Name> placement_rules_;                             // by queue; the server's is under the empty name
  Resources pools_in_use_;                                           // by listed jobs and reservations
  std::unordered_map<std::string, Amount> subjob_limits_;            // by the array's id
  std::map<Name, Name> reservations_;  // by their queues; empty while one is not confirmed
  std::set<Name> asked_;               // features
  Snapshot::Jobs jobs_;
  std::unordered_map<std::string, std::shared_ptr<const Job>> arrays_;
  std::unordered_map<std::string, std::shared_ptr<const Want>> wants_;
};

}  // namespace lanai::openpbs
