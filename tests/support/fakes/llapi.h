/* A fake of LoadLeveler's llapi.h, for testing the adapter without LoadLeveler. It declares only the names that the
 * adapter uses. It is not IBM's header, so a program built with it runs only with the fake library, llapi.cpp.
 * Defining FAKE_VERSION as 330 gives the start call of LoadLeveler 3.3, which takes no network usages. */
#pragma once

#include <stdint.h>

#ifndef FAKE_VERSION
#define FAKE_VERSION 410
#endif
#define LL_PROC_VERSION 9

typedef void LL_element;
enum QueryType { JOBS = 0, MACHINES = 1, CLUSTERS = 3 };
enum QueryFlags { QUERY_ALL = 1 };
enum DataFilter { ALL_DATA = 0 };
enum Daemon { LL_CM = 2 };
enum Specifications {
  LL_JobGetFirstStep = 200,
  LL_JobGetNextStep = 201,
  LL_JobCredential = 202,
  LL_JobName = 203,
  LL_JobSubmitTime = 207,
  LL_StepGetFirstNode = 401,
  LL_StepGetNextNode = 402,
  LL_StepGetFirstMachine = 404,
  LL_StepGetNextMachine = 405,
  LL_StepAccountNumber = 410,
  LL_StepComment = 412,
  LL_StepCompletionCode = 413,
  LL_StepCompletionDate = 414,
  LL_StepID = 419,
  LL_StepJobClass = 424,
  LL_StepNodeUsage = 427,
  LL_StepStartDate = 432,
  LL_StepDispatchTime = 433,
  LL_StepState = 434,
  LL_StepStartCount = 435,
  LL_StepHoldType = 453,
  LL_StepLoadLevelerGroup = 454,
  LL_StepGetFirstAdapterReq = 455,
  LL_StepGetNextAdapterReq = 456,
  LL_StepRestart = 457,
  LL_StepBlocking = 458,
  LL_StepTaskGeometry = 459,
  LL_StepTotalTasksRequested = 460,
  LL_StepTasksPerNodeRequested = 461,
  LL_StepTotalNodesRequested = 462,
  LL_StepWallClockLimitHard64 = 484,
  LL_MachineArchitecture = 801,
  LL_MachineCPUs = 803,
  LL_MachineFeatureList = 805,
  LL_MachineConfiguredClassList = 806,
  LL_MachineLoadAverage = 808,
  LL_MachineMaxTasks = 810,
  LL_MachineName = 811,
  LL_MachineOperatingSystem = 812,
  LL_MachineStartdState = 819,
  LL_MachineGetFirstResource = 830,
  LL_MachineGetNextResource = 831,
  LL_MachineDrainClassList = 835,
  LL_MachineDisk64 = 841,
  LL_MachineRealMemory64 = 842,
  LL_MachineVirtualMemory64 = 843,
  LL_NodeGetFirstTask = 1001,
  LL_NodeGetNextTask = 1002,
  LL_NodeRequirements = 1005,
  LL_TaskGetFirstTaskInstance = 1401,
  LL_TaskGetNextTaskInstance = 1402,
  LL_TaskIsMaster = 1405,
  LL_TaskGetFirstResourceRequirement = 1406,
  LL_TaskGetNextResourceRequirement = 1407,
  LL_TaskInstanceMachineName = 1605,
  LL_CredentialGroupName = 2001,
  LL_CredentialUserName = 2003,
  LL_AdapterReqUsage = 2701,
  LL_AdapterReqInstances = 2702,
  LL_AdapterReqProtocol = 2704,
  LL_AdapterReqMode = 2705,
  LL_AdapterReqTypeName = 2706,
  LL_ClusterGetFirstResource = 2800,
  LL_ClusterGetNextResource = 2801,
  LL_ClusterSchedulerType = 2809,
  LL_ResourceName = 2900,
  LL_ResourceInitialValue64 = 2903,
  LL_ResourceRequirementName = 3000,
  LL_ResourceRequirementValue64 = 3002,
};

struct FakeStepId {
  int cluster;
  int proc;
  char* from_host;
};

struct FakeNetworkUsage {
  uint64_t network_id;
  char* network_type;
  char* protocol;
  char* subsystem;
  int windows_per_instance;
  int instances_per_task;
  int exclusive;
};

struct FakeStart {
  int version_num;
  struct FakeStepId StepId;
  char** nodeList;
  int adapterUsageCount;
  void* adapterUsage;
#if FAKE_VERSION >= 410
  int networkUsageCount;
  struct FakeNetworkUsage* networkUsage;
#endif
};

struct FakeTerminate {
  int version_num;
  struct FakeStepId StepId;
  char* msg;
};

LL_element* ll_query(enum QueryType type);
int ll_set_request(LL_element* query, enum QueryFlags flags, char** filter, enum DataFilter data);
LL_element* ll_get_objs(LL_element* query, enum Daemon daemon, char* host, int* count, int* error);
LL_element* ll_next_obj(LL_element* query);
int ll_get_data(LL_element* object, enum Specifications what, void* result);
int ll_free_objs(LL_element* query);
int ll_deallocate(LL_element* query);
int ll_start_job_ext(struct FakeStart* info);
int ll_terminate_job(struct FakeTerminate* info);
