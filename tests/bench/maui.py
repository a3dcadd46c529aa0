"""Measures Maui for comparison with Lanai: its iterations and commands against a fake resource manager that speaks
Maui's Wiki protocol, and its simulator."""
import contextlib
import csv
import os
import pwd
import socket
import socketserver
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from bench.clusters import POLICY
from bench.processes import cpu_seconds, peak_megabytes
from support.harness import free_port

ITERATIONS = 8


@contextlib.contextmanager
def running(program, settings, files=None):
    """Runs Maui in a temporary home, and yields its process and that home. MAUIDEBUG keeps Maui in the foreground."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        for name in ("log", "stats", "spool"):
            (home / name).mkdir()
        for name, text in (files or {}).items():
            (home / name).write_text(text)
        (home / "maui.cfg").write_text(f"SERVERHOST {socket.gethostname()}\nSERVERPORT {free_port()}\nLOGLEVEL 0\n"
                                       f"ADMIN1 {pwd.getpwuid(os.getuid()).pw_name}\n{settings}")
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen([program], cwd=home, env={**os.environ, "MAUIHOMEDIR": folder, "MAUIDEBUG": "1"},
                              **quiet) as process:
            try:
                yield process, home
            finally:
                process.kill()


class WikiCluster:
    """Serves a snapshot_gen.py cluster over the Wiki protocol, and starts the jobs that Maui asks it to."""

    def __init__(self, cluster):
        self.now = int(time.time())
        self.nodes = cluster["nodes"]
        self.jobs = {str(job["id"]): dict(job) for job in cluster["running"] + cluster["queued"]}
        for job in self.jobs.values():
            job["tasks"] = [host for host in job.get("hosts", []) for _ in range(job["ppn"])]
        self.started = 0

    def answer(self, request):
        words = dict(word.partition("=")[::2] for word in request[request.index("CMD="):].split())
        if words["CMD"] == "STARTJOB":
            self.jobs[words["ARG"]].update(tasks=words["TASKLIST"].split(":"), start=int(time.time()) - self.now)
            self.started += 1
            return "SC=0 RESPONSE=started"
        records = self.node_records() if words["CMD"] == "GETNODES" else map(self.job_record, self.jobs.values())
        records = list(records)
        return f"SC=0 ARG={len(records)}#" + "#".join(records)

    def node_records(self):
        free = {node["name"]: node["cores"] for node in self.nodes}
        for job in self.jobs.values():
            for host in job["tasks"]:
                free[host] -= 1
        for node in self.nodes:
            left = free[node["name"]]
            state = "Idle" if left == node["cores"] else "Running" if left else "Busy"
            yield (f"{node['name']}:UPDATETIME={int(time.time())};STATE={state};CPROC={node['cores']};APROC={left};"
                   f"CMEMORY={node['mem_mb']};AMEMORY={node['mem_mb']};CSWAP={node['mem_mb']};"
                   f"ASWAP={node['mem_mb']};CCLASS=[batch:{node['cores']}];ACLASS=[batch:{left}];")

    def job_record(self, job):
        text = (f"{job['id']}:UPDATETIME={int(time.time())};STATE={'Running' if job['tasks'] else 'Idle'};"
                f"WCLIMIT={job['walltime']};TASKS={job['nodes'] * job['ppn']};TASKPERNODE={job['ppn']};DPROCS=1;"
                f"QUEUETIME={self.now + job['submit']};UNAME={job['user']};GNAME={job['group']};"
                f"ACCOUNT={job['account']};RCLASS={job['queue']};")
        if job["tasks"]:
            text += f"STARTTIME={self.now + job['start']};TASKLIST={':'.join(job['tasks'])};"
        return text


def iteration(program, cluster):
    """Returns the median CPU seconds of an iteration after the first, the peak megabytes, and the jobs started."""
    wiki = WikiCluster(cluster)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        settings = (f"RMCFG[base] TYPE=WIKI AUTHTYPE=NONE HOST=127.0.0.1 PORT={server.getsockname()[1]}\n"
                    f"RMPOLLINTERVAL 1\n{POLICY}")
        with running(program, settings) as (process, _):
            marks = []
            while len(marks) < ITERATIONS + 2:
                connection = server.accept()[0]
                with connection, connection.makefile("rb") as stream:
                    request = stream.read(int(stream.read(9))).decode()
                    if "GETNODES" in request:
                        marks.append(cpu_seconds(process.pid))
                    reply = wiki.answer(request).encode()
                    connection.sendall(b"%08d\n" % len(reply) + reply)
            later = [after - before for before, after in zip(marks[1:], marks[2:])]
            return statistics.median(later), peak_megabytes(process.pid), wiki.started


@contextlib.contextmanager
def answering(program, cluster):
    """Runs Maui until it has read the cluster, and yields the environment in which Maui's commands reach it."""
    wiki = WikiCluster(cluster)
    has_jobs = threading.Event()

    def serve(connection, *_):
        with connection.makefile("rb") as stream:
            request = stream.read(int(stream.read(9))).decode()
        reply = wiki.answer(request).encode()
        connection.sendall(b"%08d\n" % len(reply) + reply)
        if "GETJOBS" in request:
            has_jobs.set()
    with socketserver.TCPServer(("127.0.0.1", 0), serve) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = f"RMCFG[base] TYPE=WIKI AUTHTYPE=NONE HOST=127.0.0.1 PORT={server.server_address[1]}\n{POLICY}"
        with running(program, settings) as (_, home):
            has_jobs.wait(60)
            yield {**os.environ, "MAUIHOMEDIR": str(home)}
        server.shutdown()


def traces(jobs_csv, procs):
    """Converts a CSV from lanai simulate into Maui's workload and resource traces, and returns them with the seconds
    that they span. Times are shifted to the present, where Maui's simulated clock begins."""
    with open(jobs_csv) as file:
        jobs = list(csv.DictReader(file))
    shift = int(time.time()) + 60 - int(jobs[0]["submit"])
    lines = []
    for job in jobs:
        submit = shift + int(job["submit"])
        lines.append(f"{job['job']} 0 {job['width']} u{job['user']} staff {job['walltime']} Completed [batch:1] "
                     f"{submit} {submit} {submit} {submit + int(job['run'])} [NONE] [NONE] [NONE] >= 0M >= 0M [NONE] "
                     f"{submit} {job['width']} 0 [NONE] [NONE] [NONE] [NONE] [NONE] 0 0.0 DEFAULT 1 0M 0M 0M 0 "
                     "2140000000 [NONE] 0 [NONE] [NONE] [NONE] [NONE] [NONE]\n")
    nodes = [f"COMPUTENODE AVAILABLE 0 node{number:04} PBS1 1024 1024 1024 1 -1 -1 1 linux x86 [NONE] [batch:1] "
             "[NONE] [NONE] [NONE] [NONE] [NONE]\n" for number in range(procs)]
    span = max(int(job["start"]) + int(job["run"]) for job in jobs) - int(jobs[0]["submit"])
    return {"workload": "VERSION 230\n" + "".join(lines), "resource": "VERSION 230\n" + "".join(nodes)}, span


def simulation(program, jobs_csv, procs):
    """Returns the CPU seconds of the whole replay, and how many jobs it finished."""
    files, span = traces(jobs_csv, procs)
    settings = ("SERVERMODE SIMULATION\nRMCFG[base] TYPE=PBS\nRMPOLLINTERVAL 60\nSIMWORKLOADTRACEFILE workload\n"
                "SIMRESOURCETRACEFILE resource\nSIMJOBSUBMISSIONPOLICY NORMAL\nSIMINITIALQUEUEDEPTH 1\n"
                f"SIMAUTOSHUTDOWN OFF\nSIMEXITITERATION {span // 60 + 1440}\nNODEALLOCATIONPOLICY MINRESOURCE\n")
    with running(program, settings, files) as (process, home):
        usage = os.wait4(process.pid, 0)[2]
        records = (home / "stats" / "simstat.out").read_text().splitlines()
        return usage.ru_utime + usage.ru_stime, sum(" Completed " in record for record in records)
