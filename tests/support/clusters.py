"""Gives TORQUE, the embedded resource manager and the example adapter the `cluster` interface that support.contract
describes."""
import contextlib
import json
import os
import signal
import time
from pathlib import Path

from support.harness import ROOT, free_port
from support.scenarios import hosts_of


class Torque:
    """A TORQUE cluster, backed by a FakeTorque or a RealServer."""
    capabilities = {"requeue", "suspend", "checkpoint", "comment", "notify"}
    embedded = False
    user_limit = ("max_user_run", "1")
    restriction = ("lanai_odd", {"hostlist": "elsewhere"}, "queue.hostlist")

    def __init__(self, server):
        self.set_server, self.add_queue = server.set_server, server.add_queue
        self.move, self.restart, self.submit_array = server.move, server.restart, server.submit_array
        self.server, self.release, self.stopped = server, server.release, server.stopped
        self.config = server.config + "JOBNODEMATCHPOLICY EXACTNODE\n"
        self.nodes = {name: int(node["np"]) for name, node in server.list_nodes().items()}

    def submit(self, procs=1, nodes=1, walltime=600, hold=False):
        return self.server.submit(f"nodes={nodes}:ppn={procs},walltime={walltime}", hold=hold)

    def state(self, job):
        values = self.server.job(job)
        if values.get("job_state") == "R":
            return "running" if values["substate"] == "42" else "queued"
        return {"Q": "queued", "H": "held", "S": "suspended"}.get(values.get("job_state"), "gone")

    def hosts(self, job):
        return hosts_of(self.server.job(job))

    def comment(self, job):
        return self.server.job(job).get("comment", "")


class Simulated:
    """The embedded resource manager. Its state can be read only through the daemon, and jobs must be submitted before
    the daemon starts."""
    capabilities = {"requeue", "suspend", "checkpoint", "comment"}
    embedded = True
    nodes = {"one": 4, "two": 4}
    config = "RMCFG[base] TYPE=SIM NODEFILE=nodes.xml JOBFILE=jobs.xml\nJOBNODEMATCHPOLICY EXACTNODE\n"

    def __init__(self, home):
        self.home, self.jobs = home, []
        self.write("nodes.xml", (f"<Node><name>{name}</name><state>free</state><np>{procs}</np></Node>"
                                 for name, procs in self.nodes.items()))
        self.write("jobs.xml", self.jobs)

    def write(self, name, records):
        (self.home.path / name).write_text(f"<Data>{''.join(records)}</Data>")

    def submit(self, procs=1, nodes=1, walltime=600, hold=False):
        job = f"{len(self.jobs) + 1}.sim"
        self.jobs.append(
            f"<Job><Job_Id>{job}</Job_Id><Job_Owner>alice@sim</Job_Owner><qtime>{int(time.time())}</qtime>"
            f"<job_state>{'H' if hold else 'Q'}</job_state><Hold_Types>{'u' if hold else 'n'}</Hold_Types>"
            f"<Resource_List><nodes>{nodes}:ppn={procs}</nodes><walltime>{walltime}</walltime></Resource_List></Job>")
        self.write("jobs.xml", self.jobs)
        return job

    def state(self, job):
        state = self.home.job(job).get("state", "finished")
        return {"finished": "gone"}.get(state, state if state in ("held", "running", "suspended") else "queued")

    def hosts(self, job):
        return self.home.job(job)["nodes"]


class Example:
    """contrib/example-adapter, with its folder of jobs."""
    capabilities = {"requeue", "suspend", "comment"}
    embedded = False
    nodes = {"left": 4, "right": 4}

    def __init__(self, home, name="base"):
        self.folder = home.path / f"spool-{name}"
        self.folder.mkdir()
        self.prefix = "" if name == "base" else name + ":"
        self.config = (f"SERVERPORT {free_port()}\n"
                       f"RMCFG[{name}] TYPE=EXEC PROGRAM={ROOT}/contrib/example-adapter CONFIGFILE={self.folder}\n")

    def close(self):
        for file in self.folder.glob("*.state"):
            state = json.loads(file.read_text())
            if state["state"] in ("running", "suspended"):
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(state["pid"], signal.SIGKILL)

    def file(self, job, suffix):
        return self.folder / f"{job.removeprefix(self.prefix)}.{suffix}"

    def write(self, job, values):
        self.file(job, "tmp").write_text(json.dumps(values))
        self.file(job, "tmp").replace(self.file(job, "job"))

    def submit(self, procs=1, nodes=1, walltime=600, hold=False, **more):
        job = f"{self.prefix}{len(list(self.folder.glob('*.job'))) + 1}"
        self.write(job, {"user": "alice", "walltime": walltime, "holds": {"user": hold}, "command": ["sleep", "900"],
                         "tasks": [{"count": nodes, "each": {"procs": procs}, "max_per_node": 1}],
                         "submitted": int(time.time()), **more})
        return job

    def values(self, job):
        files = [self.file(job, suffix) for suffix in ("job", "state")]
        return {name: value for file in files if file.exists() for name, value in json.loads(file.read_text()).items()}

    def release(self, job):
        self.write(job, {**json.loads(self.file(job, "job").read_text()), "holds": {}})

    def state(self, job):
        values = self.values(job)
        state = values.get("state", "queued")
        if state in ("running", "suspended"):  # check the real process, not the adapter's record
            process_state = Path(f"/proc/{values['pid']}/stat").read_text().rpartition(")")[2].split()[0]
            return "suspended" if process_state == "T" else "running"
        return "gone" if state == "finished" else "held" if values["holds"].get("user") else "queued"

    def hosts(self, job):
        return {share["node"]: share["resources"]["procs"] for share in self.values(job)["allocation"]}

    def comment(self, job):
        return self.values(job).get("comment") or ""

    @contextlib.contextmanager
    def stopped(self):
        """Makes the adapter hang: it blocks when it opens a job file that is a pipe with no writer."""
        os.mkfifo(self.folder / "0.job")
        try:
            yield
        finally:
            (self.folder / "0.job").unlink()
