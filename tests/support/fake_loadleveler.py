"""A fake LoadLeveler central manager. The adapter's calls reach it through the fake library in tests/support/fakes."""
import collections
import re
import time

from support.harness import BUILD, ROOT
from support.relay import Relay

NUMBERS = dict(re.findall(r"LL_(\w+) = (\d+),", (ROOT / "tests/support/fakes/llapi.h").read_text()))
IDLE, RUNNING, COMPLETED, REMOVED, HOLD = 0, 3, 8, 10, 17


def numbered(value):
    if isinstance(value, dict):
        return {NUMBERS[name]: numbered(each) for name, each in value.items()}
    return [numbered(each) for each in value] if isinstance(value, list) else value


def resources(amounts):
    return [{"ResourceName": name, "ResourceInitialValue64": amount} for name, amount in amounts.items()]


def machine(name, consumables=(), **more):
    return {"MachineName": name, "MachineCPUs": 4, "MachineMaxTasks": 4, "MachineStartdState": "Idle",
            "MachineRealMemory64": 8192, "MachineArchitecture": "R6000", "MachineOperatingSystem": "AIX53",
            "MachineLoadAverage": 0.0, "MachineConfiguredClassList": ["batch"] * 4,
            "MachineGetFirstResource": resources(dict(consumables)), **more}


class LoadLeveler(Relay):
    capabilities = set()

    def __init__(self, folder):
        super().__init__(folder)
        self.config = f"{self.config_prefix}TYPE=LL PROGRAM={BUILD}/lanai-loadleveler-fake\n"
        self.machines = [machine("p1.example.org"), machine("p2.example.org"), {"MachineName": "login.example.org"}]
        self.nodes = {"p1.example.org": 4, "p2.example.org": 4}
        self.cluster = {"ClusterSchedulerType": "API"}
        self.steps = {}
        self.query_fault = 0
        self.start_faults = []

    def submit(self, procs=1, nodes=1, walltime=600, hold=False, needs=(), requirements="", **more):
        task = {"TaskIsMaster": int(procs * nodes == 1), "TaskGetFirstResourceRequirement": [
            {"ResourceRequirementName": name, "ResourceRequirementValue64": amount}
            for name, amount in dict(needs).items()]}
        with self.lock:
            number = len(self.steps) + 1
            self.steps[f"head.{number}.0"] = {
                "StepID": f"head.example.org.{number}.0", "StepState": HOLD if hold else IDLE,
                "StepHoldType": int(hold), "StepJobClass": "batch", "StepWallClockLimitHard64": walltime,
                "StepTotalNodesRequested": f"{nodes},{nodes}", "StepTasksPerNodeRequested": procs,
                "StepStartCount": 0, "JobSubmitTime": int(time.time()), **more,
                "StepGetFirstNode": [{"NodeRequirements": requirements,
                                      "NodeGetFirstTask": [{"TaskIsMaster": 1}] * (1 - task["TaskIsMaster"]) + [task]}]}
        return f"head.{number}.0"

    def release(self, job):
        self.steps[job].update(StepState=IDLE, StepHoldType=0)

    def state(self, job):
        return {IDLE: "queued", HOLD: "held", RUNNING: "running"}.get(self.steps[job]["StepState"], "gone")

    def task(self, job):
        return self.steps[job]["StepGetFirstNode"][0]["NodeGetFirstTask"][-1]

    def hosts(self, job):
        return dict(collections.Counter(
            each["TaskInstanceMachineName"] for each in self.task(job)["TaskGetFirstTaskInstance"]))

    def on_query(self, _connection, kind):
        jobs = [{"JobSubmitTime": step["JobSubmitTime"], "JobName": name[:-2], "JobGetFirstStep": [step],
                 "JobCredential": {"CredentialUserName": "alice", "CredentialGroupName": "staff"}}
                for name, step in self.steps.items()]
        return self.query_fault or numbered({0: jobs, 1: self.machines, 3: [self.cluster]}[kind]) or -6

    def find(self, version, host, number, step):
        name = f"head.{number}.{step}"
        return name if (version, host) == (9, "head.example.org") and name in self.steps else None

    def on_start(self, _connection, identity, hosts, _networks):
        if self.start_faults:
            return self.start_faults.pop(0)
        if not (job := self.find(*identity)):
            return -5
        step = self.steps[job]
        if step["StepState"] != IDLE:
            return -9
        if hosts != sorted(hosts, key=hosts.index):
            return -15
        self.task(job)["TaskGetFirstTaskInstance"] = [{"TaskInstanceMachineName": host} for host in hosts]
        step.update(StepState=RUNNING, StepDispatchTime=int(time.time()), StepStartCount=step["StepStartCount"] + 1)
        return 0

    def on_terminate(self, _connection, identity, _message):
        if not (job := self.find(*identity)):
            return -5
        self.steps[job].update(StepState=REMOVED, StepCompletionDate=int(time.time()))
        return 0
