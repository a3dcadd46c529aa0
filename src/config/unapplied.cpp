// The parameters that Lanai knows but does not apply. Their values are still checked.
#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "config/parameters.hpp"
#include "config/value.hpp"

namespace lanai {
namespace {

void any(Config& /*unused*/, Value& /*unused*/) {}
void integer(Config& /*unused*/, Value& value) { value.integer(); }
void real(Config& /*unused*/, Value& value) { value.real(); }
void duration(Config& /*unused*/, Value& value) { value.duration(Seconds{-1}); }
void interval(Config& /*unused*/, Value& value) { value.duration(Seconds{1}); }
void boolean(Config& /*unused*/, Value& value) { value.boolean(); }

void limit(Config& /*unused*/, Value& value) {
  Maybe<Limit> parsed;
  value.limit_into(parsed);
  if (!parsed || parsed->value.at(LimitLevel::soft) == unlimited || value.setting().switched_off) {
    value.refuse(Severity::warning, "not applied, but by itself it limits nothing");
  }
  if (!value.setting().qualifier.empty() && value.setting().key() != "CLASSCFG.MAXNODE") {
    value.refuse(Severity::warning, "has no effect, as in Maui");
  }
}

void fairshare_policy(Config& /*unused*/, Value& value) {
  const auto text = value.word();
  if (!parse_boolean(text)) value.keyword("DEDICATEDPS DEDICATEDPES UTILIZEDPS NONE", cut(text, "%").first);
}

void fairshare_target(Config& /*unused*/, Value& value) {
  auto number = value.setting();
  const bool cap = number.value.ends_with('^') || number.value.ends_with('%');
  if (cap || number.value.ends_with('+') || number.value.ends_with('-')) number.value.pop_back();
  Diagnostics none;
  Value{number, none}.real();
  if (cap) value.refuse_restriction("this cap on usage is not applied");
}

void flags(Config& /*unused*/, Value& value) {
  for (const auto* const confining : {"USERESERVED", "ADVRES", "DEDICATED"}) {
    if (value.setting().value.find(confining) == std::string::npos) continue;
    value.refuse_restriction(fmt::format("{} is not applied", confining));
  }
}

void multi_node(Config& /*unused*/, Value& value) {
  if (value.boolean()) value.refuse(Severity::note, "not needed: jobs may always span nodes");
}

void availability(Config& /*unused*/, Value& value) {
  for (const auto& word : value.words()) {
    const auto [policy, resource] = cut(word, ":");
    value.keyword("DEDICATED UTILIZED COMBINED", policy);
    if (resource == "PROCS")
      value.report(Severity::warning, "Maui knew PROC, not PROCS, and took it for all resources");
  }
}

constexpr std::string_view by_waiting = "priority comes from waiting time alone";
constexpr std::string_view no_fairshare = "there is no fairshare";
constexpr std::string_view no_limit = "this limit is not enforced";
constexpr std::string_view no_partitions = "there are no partitions";
constexpr std::string_view no_preemption = "Lanai never preempts or cancels a job";
constexpr std::string_view no_bank = "there is no allocation manager";
constexpr std::string_view by_request = "what is free follows from what jobs asked for and what nodes report";
constexpr std::string_view by_order = "nodes are chosen by NODEALLOCATIONPOLICY alone";
constexpr std::string_view plain_reservations =
    "only reservations of whole named nodes, with PERIOD=INFINITY and plain access lists, are kept";

std::vector<Parameter> restrictions() {
  using enum Support;
  return {
      {credential_families, "MAXNODE MAXPE MAXPS MAXWC MAXIJOB MAXINODE MAXIPE MAXIPROC MAXIPS MAXIWC", restriction,
       limit, no_limit},
      {"QOSCFG",
       "OMAXJOB OMAXNODE OMAXPE OMAXPROC OMAXPS OMAXWC OMAXIJOB OMAXINODE OMAXIPE OMAXIPROC OMAXIPS OMAXIWC OMAXJNODE "
       "OMAXJPE OMAXJPROC OMAXJPS OMAXJWC",
       restriction, limit, no_limit},
      {"CLASSCFG", "MAXNODEPERUSER", restriction, limit, no_limit},
      {"CLASSCFG", "DEFAULT.FEATURES", restriction, any, no_limit},
      {"NODECFG", "MAXJOB MAXJOBPERUSER MAXPROC MAXPROCPERUSER", restriction, integer, no_limit},
      {"NODECFG", "MAXLOAD", restriction, real, no_limit},
      {"NODECFG", "MAXPEPERJOB GRES RESOURCES", restriction, any, no_limit},
      {"", "NODEMAXLOAD", restriction, real, no_limit},
      {"", "ENABLEMULTINODEJOBS", restriction, multi_node, no_limit},
      {"", "RESOURCELIMITPOLICY", restriction, any, no_preemption},
      {credential_families, "PLIST", restriction, any, no_partitions},
      {"NODECFG", "PARTITION", restriction, any, no_partitions},
      {"", "FEATUREPARTITIONHEADER", restriction, any, no_partitions},
      {"AMCFG", "SERVER", restriction, any, no_bank},
      {"SRCFG", "STARTTIME ENDTIME WSTARTTIME WENDTIME IDLETIME MAXTIME TIMELIMIT", restriction, duration,
       plain_reservations},
      {"SRCFG", "DEPTH PRIORITY PROCLIMIT TASKCOUNT TASKLIMIT TPN", restriction, integer, plain_reservations},
      {"SRCFG", "CHARGEACCOUNT DAYS FLAGS JOBATTRLIST NODEFEATURES OWNER PARTITION RESOURCES", restriction, any,
       plain_reservations},
  };
}

std::vector<Parameter> pending_policies() {
  using enum Support;
  return {
      {"",
       "ACCOUNTCAP ACCOUNTWEIGHT BYPASSCAP BYPASSWEIGHT CLASSCAP CLASSWEIGHT CREDCAP CREDWEIGHT DISKCAP DISKWEIGHT "
       "GROUPCAP GROUPWEIGHT MEMCAP MEMWEIGHT NODECAP NODEWEIGHT PECAP PEWEIGHT PROCCAP PROCWEIGHT PSCAP PSWEIGHT "
       "QOSCAP QOSWEIGHT RESCAP RESWEIGHT SPVIOLATIONCAP SPVIOLATIONWEIGHT SWAPCAP SWAPWEIGHT TARGETCAP TARGETWEIGHT "
       "TARGETQUEUETIMECAP TARGETQUEUETIMEWEIGHT TARGETXFACTORCAP TARGETXFACTORWEIGHT UJOBWEIGHT UPROCWEIGHT USAGECAP "
       "USAGEWEIGHT USAGEEXECUTIONTIMECAP USAGEEXECUTIONTIMEWEIGHT USERCAP USERWEIGHT WALLTIMECAP WALLTIMEWEIGHT "
       "XFACTORCAP XFACTORWEIGHT",
       pending, integer, by_waiting},
      {"", "XFMINWCLIMIT", pending, duration, by_waiting},
      {"", "USESYSTEMQUEUETIME", pending, boolean, "JOBPRIOACCRUALPOLICY alone decides what waiting counts"},
      {credential_families, "PRIORITY", pending, integer, by_waiting},
      {"QOSCFG", "XFWEIGHT QTWEIGHT", pending, integer, by_waiting},
      {"QOSCFG", "XFTARGET", pending, real, by_waiting},
      {"QOSCFG", "QTTARGET", pending, duration, by_waiting},
      {"",
       "FSACCOUNTCAP FSACCOUNTWEIGHT FSCAP FSCLASSCAP FSCLASSWEIGHT FSDEPTH FSGROUPCAP FSGROUPWEIGHT FSQOSCAP "
       "FSQOSWEIGHT FSUSERCAP FSUSERWEIGHT FSWEIGHT",
       pending, integer, no_fairshare},
      {"", "FSPOLICY", pending, fairshare_policy, no_fairshare},
      {"", "FSDECAY", pending, real, no_fairshare},
      {"", "FSINTERVAL", pending, interval, no_fairshare},
      {"", "FSSECONDARYGROUPS USEMACHINESPEEDFORFS", pending, boolean, no_fairshare},
      {credential_families, "FSTARGET", pending, fairshare_target, no_fairshare},
      {credential_families, "JOBFLAGS", pending, flags, "jobs get no flags"},
      {"QOSCFG", "QFLAGS", pending, flags, "jobs get no flags"},
      {credential_families, "PDEF", pending, any, no_partitions},
      {credential_families, "ADEF", pending, any, "a job has only the account that it names"},
      {"", "IGNPBSGROUPLIST", pending, boolean, "a job's group is the one that PBS gave it"},
      {"", "BFCHUNKSIZE RESERVATIONTHRESHOLDVALUE", pending, integer, "every job may be backfilled or reserved for"},
      {"", "BFCHUNKDURATION", pending, duration, "every job may be backfilled or reserved for"},
      {"", "RESERVATIONTHRESHOLDTYPE RESERVATIONQOSLIST", pending, any, "every job may be backfilled or reserved for"},
      {"", "JOBMAXOVERRUN JOBMAXSTARTTIME MINADMINSTIME", pending, duration, no_preemption},
      {"", "PREEMPTPOLICY BFPRIORITYPOLICY", pending, any, no_preemption},
      {"CLASSCFG", "OVERRUN WCOVERRUN", pending, duration, no_preemption},
      {"CLASSCFG", "OCNODE", pending, any, no_preemption},
      {"RMCFG", "SUSPENDSIG", pending, any, no_preemption},
  };
}

std::vector<Parameter> pending_node_settings() {
  using enum Support;
  return {
      {"", "NODEAVAILABILITYPOLICY", pending, availability, by_request},
      {"", "NODECPUOVERCOMMITFACTOR NODEMEMOVERCOMMITFACTOR NODEUNTRACKEDLOADFACTOR", pending, real, by_request},
      {"", "NODELOADPOLICY", pending, any, by_request},
      {"NODECFG", "CFGDISK CFGMEM CFGSWAP RADISK", pending, integer, by_request},
      {"NODECFG", "FEATURES NETWORK", pending, any, by_request},
      {"RMCFG", "LOCALDISKFS", pending, any, by_request},
      {"",
       "NODESETATTRIBUTE NODESETLIST NODESETPOLICY NODESETPRIORITYTYPE ALLOCLOCALITYPOLICY TASKDISTRIBUTIONPOLICY "
       "FEATUREPROCSPEEDHEADER",
       pending, any, by_order},
      {"", "NODESETDELAY", pending, duration, by_order},
      {"", "NODESETTOLERANCE", pending, real, by_order},
      {"NODECFG",
       "AVLMEMWEIGHT AVLPROCWEIGHT CFGMEMWEIGHT CFGPROCWEIGHT LOADWEIGHT PRIOWEIGHT SPEEDWEIGHT USAGEWEIGHT SPEED",
       pending, real, by_order},
      {"NODECFG", "PRIORITY PROCSPEED", pending, integer, by_order},
      {"NODECFG", "PRIORITYF", pending, any, by_order},
      {"", "USEMACHINESPEED NODEALLOCMAXPS", pending, boolean, "time is counted alike on every node"},
  };
}

std::vector<Parameter> pending_services() {
  using enum Support;
  return {
      {"AMCFG",
       "APPENDMACHINENAME CHARGEPOLICY FALLBACKACCOUNT FLUSHINTERVAL HOST JFACTION PORT SOCKETPROTOCOL TIMEOUT "
       "WIREPROTOCOL",
       pending, any, no_bank},
      {"NODECFG", "NODETYPE", pending, any, no_bank},
      {"", "FEATURENODETYPEHEADER", pending, any, no_bank},
      {"CLIENTCFG", "CSALGO CSKEY HOST PORT SPROTOCOL VERSION", pending, any, "no peer is spoken to with a key"},
      {"",
       "COMINTERFRAMECOST COMINTRAFRAMECOST SIMCOMRATE SIMCOMTYPE SIMDEFAULTJOBFLAGS SIMFLAGS SIMIGNOREJOBFLAGS "
       "SIMNODECONFIGURATION SIMNODECOUNT SIMRANDOMIZEJOBSIZE SIMSCALEJOBRUNTIME SIMSTARTTIME SIMWCACCURACY "
       "SIMWCACCURACYCHANGE SIMWCSCALINGPERCENT",
       pending, any, "a simulation takes its jobs and nodes as they are recorded"},
      {"", "SIMAUTOSHUTDOWN SIMEXITITERATION SIMSTOPITERATION STEPCOUNT", pending, any,
       "a simulation runs to the end of its log, and then exits"},
      {"", "STATDIR PLOTMAXPROC PLOTMAXTIME PLOTMINPROC PLOTMINTIME PLOTPROCSCALE PLOTTIMESCALE", pending, any,
       "no statistics are kept"},
      {"", "FEEDBACKPROGRAM NOTIFICATIONPROGRAM NOTIFICATIONINTERVAL TOOLSDIR APIFAILURETHRESHHOLD", pending, any,
       "Lanai runs no programs"},
      {"", "LOGFACILITY USESYSLOG", pending, any, "all that LOGLEVEL selects goes to LOGFILE"},
      {"", "ADMINHOSTS", pending, any, "commands are taken from this host, and from no other"},
      {"", "RESCTLPOLICY", pending, any, "there is no setres"},
      {"", "DISPLAYFLAGS", pending, any, "showq counts processors"},
      {"NODECFG", "FRAME SIZE SLOT", pending, integer, "there is no showstate"},
      {"", "DIRECTORYSERVER EVENTSERVER METAMAXTASKS", pending, any, "there are no grid or SSS services"},
      {"SCHEDCFG", "FBSERVER", pending, any, "there is no fallback daemon"},
      {"RMCFG", "CONFIGFILE SOCKETPROTOCOL VERSION WIREPROTOCOL", pending, any, "it is for another resource manager"},
  };
}

std::vector<Parameter> needless_settings() {
  using enum Support;
  return {
      {"", "RESDEPTH", needless, integer, "a node can carry any number of jobs and reservations"},
      {"", "CHECKPOINTINTERVAL", needless, duration, "every change is saved at once"},
      {"", "NODESYNCTIME NODEPURGETIME JOBPURGETIME", needless, duration, "jobs and nodes are read afresh"},
      {"", "MAXSLEEPITERATION", needless, integer, "every pass is a full one"},
      {"", "RESERVATIONRETRYTIME", needless, duration, "a reservation whose nodes are late always waits for them"},
      {"", "DEFAULTDOMAIN", needless, any, "a host matches by its short or its full name"},
      {"", "DEFAULTCLASSLIST", needless, any, "a node serves every queue that does not list its hosts"},
      {"", "SERVERNAME MCSOCKETPROTOCOL", needless, any, "commands find the daemon by its home"},
      {"", "SERVERHOMEDIR", needless, any, "it is read only from the environment and /etc/maui.cfg"},
      {"", "TRAPFUNCTION TRAPJOB TRAPNODE TRAPRES", needless, any, "it is an aid to debugging Maui"},
      {"RMCFG", "ASYNCJOBSTART", needless, boolean, "starts are always asynchronous"},
      {"RMCFG", "NMPORT NMSERVER", needless, any, "nodes are read from the server"},
  };
}

std::vector<Parameter> inert_settings() {
  using enum Support;
  return {
      {"",
       "ADMIN4 ATTRATTRCAP ATTRATTRWEIGHT ATTRCAP ATTRSTATECAP ATTRSTATEWEIGHT ATTRWEIGHT BACKFILLPROCFACTOR "
       "COMPUTEHOSTS CONSUMEDCAP CONSUMEDWEIGHT DEFAULTACCOUNT DEFAULTQMHOST FSCONFIGFILE FSENFORCEMENT JOBPRIOF "
       "JOBSIZEPOLICY JOBSYNCTIME MACHINECONFIGFILE MAILPROGRAM MAXJOBPERITERATION MAXPEPERUSERCOUNT "
       "MAXPEPERUSERPOLICY MINDISPATCHTIME NODEDOWNSTATEDELAYTIME PARIGNQUEUELIST PERCENTCAP PERCENTWEIGHT "
       "QUEUETIMETARGETWEIGHT REMAININGCAP REMAININGWEIGHT REMOTESTARTCOMMAND RESLIMITPOLICY RESOURCECOLLECTIONPOLICY "
       "RESOURCEDAEMON RESOURCEDATAFILE RESOURCELOCKFILE RESOURCEPORT RESOURCEREPORTWAIT RESOURCESAMPLEINTERVAL "
       "SERVERCONFIGFILE SIMCHECKPOINTINTERVAL SIMTIMEPOLICY SMAXPEPERUSERCOUNT SRMAXTASKS SRMINLOAD SRMINTASKS "
       "SRTIMELOGIC USECPUTIME USELOCALMACHINEPRIORITY WCVIOLATIONACTION XFACTORTARGETWEIGHT",
       inert, any, ""},
      {credential_families,
       "ALIST DEFAULT.WCLIMIT ID MAX.WCLIMIT MAXIMEM MAXJOBPERUSER MAXMEM MAXNODEPERJOB MAXNODEPERUSER MAXPROCPERJOB "
       "MAXPROCPERNODE MAXPROCPERNODEPERQUEUE MAXPROCPERUSER MINPROC OMAXIJOB OMAXIMEM OMAXINODE OMAXIPE OMAXIPROC "
       "OMAXIPS OMAXIWC OMAXJMEM OMAXJNODE OMAXJOB OMAXJPE OMAXJPROC OMAXJPS OMAXJWC OMAXMEM OMAXNODE OMAXPE OMAXPROC "
       "OMAXPS OMAXWC OVERRUN QDEF QLIST",
       inert, any, ""},
      {"CLASSCFG", "HOSTLIST NAME NODEACCESSPOLICY OCDPROCFACTOR STATE", inert, any, ""},
      {"GROUPCFG", "CLASSWEIGHT", inert, any, ""},
      {"NODECFG",
       "ACCESS ARCH AVLCLASS CFGCLASS EXTLOAD LOAD MAXPROCPERCLASS NODEID NODESTATE OS RAMEM RAPROC RASWAP RCDISK "
       "RCMEM RCPROC RCSWAP STATACTIVETIME STATTOTALTIME STATUPTIME TASKCOUNT",
       inert, any, ""},
      {"SRCFG", "NAME STIDLETIME STTOTALTIME", inert, any, ""},
      {"RMCFG", "CSALGO CSKEY NAME", inert, any, ""},
      {"AMCFG", "CONFIGFILE CSALGO CSKEY DEFERJOBONFAILURE", inert, any, ""},
      {"SCHEDCFG", "CPVERSION HOMEDIR NAME", inert, any, ""},
  };
}

}  // namespace

std::span<const Parameter> unapplied_parameters() {
  static const auto table = [] {
    std::vector<Parameter> all;
    for (const auto& part : {restrictions(), pending_policies(), pending_node_settings(), pending_services(),
                             needless_settings(), inert_settings()}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }();
  return table;
}

}  // namespace lanai
