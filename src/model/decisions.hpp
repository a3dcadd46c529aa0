// Decisions: what one pass has decided about each job. Most jobs of a long queue fare the same in pass after pass, so a
// Plan does not copy their figures or verdicts. It points to shared ones, and owns only those that its pass has
// changed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <memory_resource>
#include <optional>
#include <ranges>
#include <vector>

#include "model/job_record.hpp"
#include "model/run_distribution.hpp"
#include "model/verdict.hpp"

namespace lanai {

// The part of a job's wait that counts for priority, as a function of the time.
struct EligibleTime {
  Instant from;
  Seconds least{};
  Seconds most = Seconds::max();

  [[nodiscard]] Seconds at(Instant now) const { return std::min(std::max(now - from, least), most); }
};

// The figures of a job that hold from one pass to the next.
struct JobTerms {
  EligibleTime eligible_time;
  JobRecordPtr record;               // null if there is nothing to remember about the job
  Seconds walltime{};                // as requested, or the default
  RunDistributionPtr predicted_run;  // null unless the configuration acts on predictions
  Name qos;                          // as granted
  Name account;                      // the job's own, or its user's default
};

// What the pass decided about one job, and the figures that it used; see JobTerms. It refers to the Plan, and must not
// outlive it or a change to the job's decision.
struct Decision {
  // Why the job starts or waits. A deferral or hold that follows from the verdict is in `record`.
  const Verdict& verdict;
  const JobRecordPtr& record;  // with this pass's changes
  std::int64_t priority;
  Seconds eligible_time;
  Seconds walltime;
  const RunDistribution* predicted_run;
  Name qos;
  Name account;
};

class Decisions {
 public:
  Decisions() = default;
  // `owner` keeps alive, and unchanged, all that begin_with() will be given.
  Decisions(std::size_t jobs, Instant now, std::shared_ptr<const void> owner)
      : now_{now}, owner_{std::move(owner)}, rows_(jobs) {}
  Decisions(Decisions&&) = default;
  Decisions& operator=(Decisions&&) = default;
  ~Decisions() = default;

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  // Callers mostly read one member, and inlining spares them the others.
  [[nodiscard, gnu::always_inline]] Decision operator[](JobIndex job) const {
    const auto& [terms, verdict, priority, edits] = rows_[job];
    return {
        *verdict,   terms->record, priority, terms->eligible_time.at(now_), terms->walltime, terms->predicted_run.get(),
        terms->qos, terms->account};
  }
  // A range of every job's verdict, in the order of the Snapshot.
  [[nodiscard]] auto verdicts() const {
    return rows_ | std::views::transform([](const Row& row) -> const Verdict& { return *row.verdict; });
  }
  // Whether the job shares its JobTerms with one of an earlier pass. It is then the same job, with the same record.
  [[nodiscard]] bool shares_terms(JobIndex job, const Decisions& earlier, JobIndex earlier_job) const {
    return rows_[job].terms == earlier.rows_[earlier_job].terms;
  }

  // Must be called for each job before anything else.
  void begin_with(JobIndex job, const JobTerms& terms, const Verdict& verdict, std::int64_t priority) {
    rows_[job] = {&terms, &verdict, priority};
  }
  void set_priority(JobIndex job, std::int64_t priority) { rows_[job].priority = priority; }
  void set_verdict(JobIndex job, Verdict verdict) {
    rows_[job].verdict = &(edits_of(job).verdict = std::move(verdict));
  }
  // The verdict that set_verdict() has given the job, which must be of this Kind.
  template <typename Kind>
  Kind& edit_verdict(JobIndex job) {
    return std::get<Kind>(edits_of(job).verdict);
  }
  JobTerms& edit_terms(JobIndex job) {
    auto& own = edits_of(job).terms;
    if (!own) rows_[job].terms = &own.emplace(*rows_[job].terms);
    return *own;
  }
  // keep() stores a verdict, which share_verdict() can then give to any number of jobs.
  const Verdict& keep(const Verdict& verdict) { return own_->shared_verdicts.emplace_front(verdict); }
  void share_verdict(JobIndex job, const Verdict& kept) { rows_[job].verdict = &kept; }

  // The edited jobs are those for which set_verdict() or edit_terms() has been called.
  [[nodiscard]] bool has_edits() const { return !own_->edits.empty(); }
  void for_each_edited(const auto& visit) const {
    for (const auto& each : own_->edits) visit(each.job);
  }

 private:
  struct Edits {
    explicit Edits(JobIndex index) : job{index} {}
    JobIndex job;
    Verdict verdict;
    std::optional<JobTerms> terms;
  };
  struct Row {
    const JobTerms* terms = nullptr;
    const Verdict* verdict = nullptr;
    std::int64_t priority = 0;
    Edits* edits = nullptr;
  };

  struct OwnParts {
    std::pmr::monotonic_buffer_resource memory;
    std::pmr::forward_list<Edits> edits{&memory};
    std::pmr::forward_list<Verdict> shared_verdicts{&memory};
  };

  Edits& edits_of(JobIndex job) {
    auto*& edits = rows_[job].edits;
    if (edits == nullptr) edits = &own_->edits.emplace_front(job);
    return *edits;
  }

  Instant now_;
  std::shared_ptr<const void> owner_;
  std::vector<Row> rows_;
  std::unique_ptr<OwnParts> own_ = std::make_unique<OwnParts>();
};

}  // namespace lanai
