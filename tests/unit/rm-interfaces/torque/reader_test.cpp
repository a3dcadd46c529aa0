#include "base/size.hpp"
#include "base/text.hpp"
#include "dumps.hpp"
#include "support/files.hpp"
#include "support/site.hpp"
#include "torque/node_reader.hpp"
#include "torque/slots.hpp"

namespace lanai::test {
namespace {

const Snapshot& recorded() {
  static const auto cluster =
      read_dump({fixture("torque/pbsnodes-x.xml"), fixture("torque/qstat-x-t.xml"), fixture("torque/qstat-Qf.txt")})
          .cluster;
  return *cluster;
}

const Job& job(std::string_view id) { return recorded().job(recorded().find_job(id).value()); }

std::string text_of(const Resources& resources) {
  std::vector<std::string> words;
  for (const auto& [name, amount] : resources) {
    words.push_back(
        fmt::format("{}={}", name.view(), resource::is_size(name) ? format_size(amount) : std::to_string(amount)));
  }
  return join(words, ",");
}

std::string request_of(const Job& job) {
  std::vector<std::string> parts;
  for (const auto& group : job.request.groups) {
    parts.push_back(
        fmt::format("{}{}x({})", group.host.empty() ? "" : group.host.str() + ":", group.count, text_of(group.each)));
    for (const auto feature : group.features) parts.back() += ":" + feature.str();
  }
  return join(parts, "+");
}

std::string allocation_of(const Job& job) {
  std::vector<std::string> parts;
  for (const auto& share : job.allocation)
    parts.push_back(fmt::format("{}({})", share.node.view(), text_of(share.resources)));
  return join(parts, "+");
}

Node node_of(std::string_view attributes) {
  NodeLoad unused;
  return torque::NodeReader{{}}.read(record_of("n", attributes), unused);
}

TEST(TorqueRequests, EveryRecordedFormIsRead) {
  for (const auto& [id, request] : std::map<std::string, std::string>{{"8", "2x(procs=4):fast"},
                                                                      {"9", "node01:1x(procs=1)+node02:1x(procs=2)"},
                                                                      {"10", "1x(procs=2)+2x(procs=1)"},
                                                                      {"11", "6x(procs=1)"},
                                                                      {"12", "1x(procs=4)"},
                                                                      {"13", "1x(procs=2,memory=2G,swap=4G,disk=20G)"},
                                                                      {"14", "1x(procs=2,gpus=2)"},
                                                                      {"15", "1x(procs=1)"},
                                                                      {"22", "1x(procs=1):fast"},
                                                                      {"27", "2x(procs=2,memory=1G)"},
                                                                      {"34", "bigmem:1x(procs=1)"},
                                                                      {"39", "1x(procs=2)+3x(procs=1)"}}) {
    EXPECT_EQ(request_of(job(id)), request) << id;
  }
  for (const auto& each : recorded().jobs()) EXPECT_EQ(each->unreadable, "") << each->id;
  EXPECT_EQ(job("13").walltime, 90s);
  EXPECT_EQ(job("16").walltime, 48h);
  EXPECT_EQ(job("15").walltime, std::nullopt);
}

TEST(TorqueRequests, ExtensionsAreReadFromResourceListAndFromX) {
  for (const auto* id : {"17", "18", "20", "21"}) EXPECT_EQ(job(id).credentials.qos, Name{"high"}) << id;
  for (const auto* id : {"19", "21", "22"}) EXPECT_EQ(job(id).request.reservation, Name{"maint.0"}) << id;
  for (const auto* id : {"20", "22", "36"}) EXPECT_TRUE(job(id).request.exclusive) << id;
  EXPECT_THAT(job("22").request.constraints->partitions, ElementsAre(Name{"p1"}));
  EXPECT_EQ(job("22").request.constraints->generic, (Resources{{Name{"matlab"}, 2}, {Name{"sas"}, 1}}));
}

TEST(TorqueRequests, FormsThatWereNotRecorded) {
  EXPECT_EQ(request_of(job_of("1", "nodes=2:ppn=2#fast")), "2x(procs=2):fast");
  EXPECT_EQ(request_of(job_of("1", "nodes=1,ncpus=4")), "1x(procs=4)");
  EXPECT_EQ(request_of(job_of("1", "procs=3,neednodes=bigmem")), "3x(procs=1)");
  EXPECT_EQ(request_of(job_of("1", "nodes=1:gpus=1:exclusive_process")), "1x(procs=1,gpus=1)");
  EXPECT_TRUE(job_of("1", "nodes=1#excl").request.exclusive);
  EXPECT_EQ(job_of("1", "walltime=1000:00:00").walltime, 1000h);
}

TEST(TorqueRequests, WhatCannotBeUnderstoodIsQuoted) {
  for (const auto* resource : {"ppn=x", "ppn=0", "cores=4"}) {
    EXPECT_THAT(job_of("1", std::string{"nodes=1:"} + resource).unreadable, HasSubstr(resource));
  }
  for (const auto* resource :
       {"nodes=0", "procs=-1", "mem=lots", "walltime=soon", "nodes=99999999999999999999", "nodes=+"}) {
    EXPECT_THAT(job_of("1", resource).unreadable, HasSubstr(resource));
  }
  EXPECT_THAT(job_of("1", "nodes=100000000:ppn=100000000").unreadable, HasSubstr("more than"));
  EXPECT_THAT(job_of("1", "", "job_state=Z").unreadable, HasSubstr("'Z'"));
}

TEST(TorqueJobs, StatesAreToldApart) {
  using enum JobState;
  for (const auto& [id, state] : std::map<std::string, JobState>{{"0", finished},
                                                                 {"2", running},
                                                                 {"5", suspended},
                                                                 {"23", held},
                                                                 {"24", timed},
                                                                 {"26[2]", queued},
                                                                 {"26[3]", held},
                                                                 {"31", routing},
                                                                 {"38", queued},
                                                                 {"41", exiting}}) {
    EXPECT_EQ(job(id).state, state) << id;
  }
  EXPECT_EQ(job("31").credentials.user, Name{"alice"});
  EXPECT_EQ(job("23").dependencies.at(0).job, "2.head");
  EXPECT_THAT(job("2").dependencies, IsEmpty());
}

TEST(TorqueJobs, AnAsynchronousStartStillReadsAsQueued) {
  const auto starting = job_of("1", "nodes=1", "substate=19 exec_host=n1/0");
  EXPECT_EQ(starting.state, JobState::launching);
  EXPECT_EQ(allocation_of(starting), "n1(procs=1)");
  EXPECT_EQ(job_of("1", "", "job_state=R substate=40").state, JobState::launching);
}

TEST(TorqueJobs, AWaitingJobsOldHostsAreIgnoredAndAHeldRunningJobStillRuns) {
  EXPECT_EQ(allocation_of(job_of("1", "nodes=1", "exec_host=n1/0 start_time=5 exit_status=0")), "");
  EXPECT_EQ(job_of("1", "nodes=1", "job_state=R Hold_Types=u exec_host=n1/0").state, JobState::running);
}

TEST(TorqueJobs, AnArraysParentIsNeverAJobToRun) {
  const auto summary = read_dump({fixture("torque/pbsnodes-x.xml"), fixture("torque/qstat-x.xml")}).cluster;
  EXPECT_EQ(summary->job(summary->find_job("26[]").value()).state, JobState::array_parent);
  EXPECT_EQ(summary->nodes()[0].unaccounted_procs, 1);
}

TEST(TorqueSlots, RangesAndSingleEntriesCountAlike) {
  const auto running = [](const std::string& hosts) {
    return allocation_of(job_of("1", "ncpus=3", "job_state=R exec_host=" + hosts));
  };
  EXPECT_EQ(running("n1/0-24"), "n1(procs=25)");
  EXPECT_EQ(running("n1/0-1,4+n2/7"), "n1(procs=3)+n2(procs=1)");
  EXPECT_EQ(running("n1/0+n2/0+n1/1"), "n1(procs=2)+n2(procs=1)");
  EXPECT_EQ(running("shared"), "shared(procs=3)");
  EXPECT_EQ(allocation_of(job("3")), "node02(procs=8,memory=4G)");
  EXPECT_EQ(allocation_of(job("4")), "node01(procs=1,gpus=1)");
  EXPECT_EQ(node_of("state=free np=8 jobs=0-3,6/2.head,4/4.head").unaccounted_procs, 6);
}

TEST(TorqueSlots, TheHostListNamesCountsAndGpus) {
  const NodeList nodes{{{.name = Name{"a"}}, {.name = Name{"ts"}, .time_shared = true}}};
  const auto asking = job_of("1", "nodes=1:gpus=1:shared");
  EXPECT_EQ(torque::host_list(
                asking, {{Name{"b"}, {{resource::procs, 1}}}, {Name{"a"}, {{resource::procs, 4}, {resource::gpus, 2}}}},
                nodes),
            "b:ppn=1+a:ppn=4:gpus=2:shared");
  EXPECT_EQ(torque::host_list(asking, {{Name{"ts"}, {{resource::procs, 2}}}}, nodes), "ts");
}

TEST(TorqueNodes, StateIsAList) {
  using enum NodeState;
  std::vector<NodeState> states;
  for (const auto& node : recorded().nodes()) states.push_back(node.state);
  EXPECT_THAT(states, ElementsAre(up, up, up, offline, down, down));
  EXPECT_EQ(text_of(recorded().nodes()[0].configured), "procs=8,gpus=2,swap=23.5G,memory=23.5G");
  EXPECT_EQ(node_of("state=busy").state, overloaded);
  EXPECT_EQ(node_of("state=job-exclusive np=4").state, overloaded);
  EXPECT_EQ(node_of("state=free power_state=Hibernate").state, down);
  EXPECT_EQ(node_of("state=free status=message=ERROR:disk").note, "ERROR:disk");
  EXPECT_THAT(node_of("state=free np=many").note, HasSubstr("np=many"));
}

TEST(TorqueQueues, LimitsAndNodeConstraintsAreImported) {
  const auto& big = *find_queue(recorded().queues(), Name{"big"});
  EXPECT_EQ(std::tuple(big.max_jobs->value, big.max_jobs_per_user->value, big.max_nodes_per_job->value),
            std::tuple(4, 2, 2));
  EXPECT_THAT(big.features, ElementsAre(Name{"bigmem"}));
  EXPECT_THAT(find_queue(recorded().queues(), Name{"pinned"})->hosts, ElementsAre(Name{"node02"}, Name{"node01"}));
  EXPECT_FALSE(find_queue(recorded().queues(), Name{"stopped"})->started);
  EXPECT_THAT(torque::read_queue(record_of("q", "acl_host_enable=True acl_hosts=login1")).hosts, IsEmpty());
}

TEST(TorqueDump, QueuesMayHaveAnyLineEnds) {
  Folder folder;
  for (const std::string_view end : {"\n", "\r\n", "\r"}) {
    const auto text = fmt::format("Queue: a{0}    acl_hosts = no{0}\tde1{0}{0}Queue: b{0}", end);
    const auto cluster =
        read_dump({.nodes = fixture("torque/pbsnodes-x.xml"), .queues = folder.write("q", text)}).cluster;
    EXPECT_EQ(cluster->queues().size(), 2U);
    EXPECT_THAT(cluster->queues().front().hosts, ElementsAre(Name{"node1"}));
  }
}

TEST(TorqueDump, MalformedBytesAndEscapesSurvive) {
  EXPECT_EQ(job("29").credentials.account, Name{"caf\xe9"});
  EXPECT_EQ(job("28").name, "a<b>&\"c");
}

TEST(TorqueDump, ADamagedOrWrongFileIsRefusedWithItsPlace) {
  Folder folder;
  const auto whole = read_file(fixture("torque/qstat-x-t.xml"), megabyte);
  const auto error = [&](const std::string& text) {
    return error_from(
        [&] { return read_dump({fixture("torque/pbsnodes-x.xml"), folder.write("jobs.xml", text)}).cluster; });
  };
  EXPECT_THAT(error(whole.substr(0, 30'000)), AllOf(HasSubstr("jobs.xml:2: at byte"), HasSubstr("cut short")));
  EXPECT_THAT(error(whole.substr(0, whole.rfind("</Data>"))), HasSubstr("cut short"));
  EXPECT_THAT(error(whole + whole), HasSubstr("second dump"));
  EXPECT_THAT(error("Job ID   Name   User\n------ ---- ----\n"), HasSubstr("qstat -f"));
  EXPECT_THAT(error("<Data><Node></Node></Data>"), HasSubstr("<Job> was expected"));
  EXPECT_THAT(error("<Data>\n\n<Job><a></b></Job></Data>"), HasSubstr("jobs.xml:3:"));
  for (const auto* harmless : {"", "\n", "<Data/>", "[root@head ~]# qstat -x\r\n<Data>\r\n</Data>"})
    EXPECT_EQ(error(harmless), "(no error)");
}

}  // namespace
}  // namespace lanai::test
