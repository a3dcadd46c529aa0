// All that an OpenPBS server has said at one time, as the model has it.
#pragma once

#include "openpbs/hosts.hpp"
#include "resource_manager.hpp"

namespace lanai::openpbs {

// From the library or from a dump.
struct Records {
  Record server;
  std::vector<Record> resources;  // a dump has none
  std::vector<Record> queues;
  std::vector<Record> vnodes;
  std::vector<Record> jobs;  // an array before its subjobs
  std::vector<Record> reservations;
};

class Complex {
 public:
  explicit Complex(Records records);
  Complex(const Complex&) = delete;
  Complex& operator=(const Complex&) = delete;
  ~Complex() = default;

  [[nodiscard]] const Reading& reading() const { return reading_; }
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

  void add_pool(const Record& record, std::string_view queue);
  void add_queue(const Record& record);
  void add_reservation(const Record& record);
  void add_job(const Record& record);
  void add_subjobs(const Record& array, const Job& parent, const std::vector<Record>& listed);
  void remember(const Job& job, const Want& want);
  [[nodiscard]] Request request_of(const Want& want) const;
  void read_request(const Record& record, Job& job) const;
  [[nodiscard]] static Want want_of(const Record& record);
  [[nodiscard]] Name pool_name(std::string_view resource, std::string_view value, std::string_view queue) const;

  Definitions definitions_;
  Hosts hosts_;
  Management management_;
  std::vector<Queue> queues_;
  std::set<std::string, std::less<>> foreign_queues_;  // another scheduler's
  std::map<Name, Name> reservations_;                  // by their queues; empty while one is not confirmed
  std::set<Name> asked_;                               // features
  Snapshot::Jobs jobs_;
  std::unordered_map<std::string, std::shared_ptr<const Job>> arrays_;
  std::unordered_map<std::string, std::shared_ptr<const Want>> wants_;
  Reading reading_;
};

}  // namespace lanai::openpbs
