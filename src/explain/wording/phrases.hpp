// The pieces that explanations are made of.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/config_location.hpp"
#include "model/verdict.hpp"
#include "protocol/fields.hpp"

namespace lanai {

// "maui.cfg:12: DEFERTIME 1:00:00", or the queue's attribute, or `otherwise` for a default.
std::string cite(const ConfigLocation& origin, std::string_view otherwise = "");
// "4 processors", "1 GPU", "2G of memory".
std::string amount_of(Name resource, Amount amount);
std::string amount_of(const Measure& measure, Amount amount);
// "processors", "GPUs", "memory".
std::string resource_noun(Name resource);
// "user alice", "the cluster".
std::string subject_of(Credential who);
// "user alice in class long".
std::string subject_of(const LimitKey& meter);
// " (maui.cfg:12: ...)", or nothing for a default.
std::string in_brackets(const ConfigLocation* origin);
// "job 7", "jobs 7, 8, 9 and 5 more".
std::string some_jobs(const Snapshot& cluster, const Job& reader, std::span<const JobIndex> few, std::size_t total);
// "job 12". This and some_jobs() are for the owner of `reader`, and name no job that its manager hides from that user.
std::string name_job(const Snapshot& cluster, const Job& reader, JobIndex job);
// "node01, node02, node03 and 5 more".
std::string some_of(const std::vector<Name>& few, Amount total);
std::string nodes_of(const Allocation& allocation);
std::string text_of(Name name);
std::vector<std::string> texts_of(std::span<const Name> names);
Named<std::int64_t> amounts_by_name(const Resources& resources);
Named<std::int64_t> procs_by_node(const Allocation& allocation);
// A job's id as it must be typed in a shell.
std::string shell_word(std::string_view id);

}  // namespace lanai
