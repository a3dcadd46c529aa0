// Small formatting helpers that the explanations and reports share: amounts, credentials, lists of jobs and nodes, and
// citations of the configuration line behind a decision.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/record.hpp"
#include "model/config_location.hpp"
#include "model/verdict.hpp"

namespace lanai {

// Says where a setting was made: "maui.cfg:12: DEFERTIME 1:00:00", or the resource manager's attribute. Returns
// `otherwise` if the setting has its default value.
std::string cite(const ConfigLocation& origin, std::string_view otherwise = "");
// "4 processors", "1 GPU", "2G of memory".
std::string amount_of(Name resource, Amount amount);
std::string amount_of(const Measure& measure, Amount amount);
// "processors", "GPUs", "memory".
std::string resource_noun(Name resource);
// "user alice", "the cluster".
std::string subject_of(Credential who);
// Whose usage a limit counts: "user alice in class long".
std::string subject_of(const LimitKey& key);
// cite() in parentheses: " (maui.cfg:12: ...)". Empty if `origin` is null or the setting has its default value.
std::string in_brackets(const ConfigLocation* origin);
// The next two functions write for the owner of the job `reader`, and never name a job that the resource manager hides
// from that user.
// "job 7", or "jobs 7, 8, 9 and 5 more", where `examples` are the first of `total` jobs.
std::string some_jobs(const Snapshot& cluster, const Job& reader, std::span<const JobIndex> examples,
                      std::size_t total);
// "job 12", or "another user's job".
std::string name_job(const Snapshot& cluster, const Job& reader, JobIndex job);
// "node01, node02, node03 and 5 more", where `examples` are the first of `total` names.
std::string some_of(const std::vector<Name>& examples, Amount total);
// The allocation's first four nodes, in the form of some_of().
std::string nodes_of(const Allocation& allocation);
// The name with its control characters and invalid bytes escaped, so that it is safe to print.
std::string text_of(Name name);
std::vector<std::string> texts_of(std::span<const Name> names);
// The next two functions make the (name, amount) lists that reports hold.
Named<std::int64_t> amounts_by_name(const Resources& resources);
Named<std::int64_t> procs_by_node(const Allocation& allocation);
// A job's id as it must be typed in a shell.
std::string shell_word(std::string_view id);

}  // namespace lanai
