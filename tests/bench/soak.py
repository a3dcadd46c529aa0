"""Sends a million jobs through the real daemon, over TORQUE's protocol, and watches its memory and descriptors."""
import os
import random
import re
import statistics
import sys
import time
from pathlib import Path

from support import api
from support.busy_server import BusyServer
from support.harness import Home, free_port
from support.web import fetch

JOBS = int(os.environ.get("LANAI_SOAK_JOBS", 1_000_000))
WAITING = 1000
PARTS = 10
POLICY = """FSPOLICY DEDICATEDPS
FSWEIGHT 1
FSUSERWEIGHT 10
USERCFG[DEFAULT] FSTARGET=1 MAXJOB=500
RMPOLLINTERVAL 1
LOGLEVEL 1
LOGFILEMAXSIZE 10000000
DASHBOARDOPEN TRUE
"""


def measure(pid):
    """Resident megabytes, descriptors and threads."""
    resident = int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6
    return resident, len(os.listdir(f"/proc/{pid}/fd")), len(os.listdir(f"/proc/{pid}/task"))


def send_queries(home, server, port):
    """Sends the requests that users and monitoring systems would."""
    job = f"{server.last_id}.head"
    for action in ("set", "release"):
        api.request(home, "POST", "/v1/holds", {"action": action, "holds": ["user"], "jobs": [job]})
    for target in ("/v1/jobs", f"/v1/jobs/{job}", f"/v1/history?job={max(server.last_id - 5000, 1)}"):
        api.request(home, "GET", target)
    for page in ("metrics", "data/overview"):
        fetch(f"http://127.0.0.1:{port}/{page}")


def soak(home, server):
    port, rng = free_port(), random.Random(1)
    home.configure(f"{server.config}{POLICY}HTTPLISTEN 127.0.0.1:{port}")
    home.start()
    parts = [[] for _ in range(PARTS)]
    began = last_queried = time.monotonic()
    while server.finished < JOBS:
        for number in range(server.last_id, min(server.finished + len(server.running) + WAITING, JOBS)):
            user = f"user{rng.randrange(200)}"
            server.submit(f"nodes=1:ppn={rng.choice([1, 1, 2])},walltime={rng.randrange(60, 3600)}", quietly=True,
                          euser=user, Job_Name=f"run{number}", Account_Name=user)
        parts[min(server.finished * PARTS // JOBS, PARTS - 1)].append(measure(home.process.pid))
        if time.monotonic() > last_queried + 2:
            send_queries(home, server, port)
            last_queried = time.monotonic()
            os.truncate(home.path / "stderr", 0)
        time.sleep(0.1)
    print(f"{JOBS} jobs in {time.monotonic() - began:.0f} s. Medians of each tenth:")
    print("    jobs  resident MB  descriptors  threads")
    rows = [[statistics.median(column) for column in zip(*part)] for part in parts]
    for number, (resident, descriptors, threads) in enumerate(rows, 1):
        print(f"{JOBS * number // PARTS:>8}  {resident:>11.1f}  {descriptors:>11.0f}  {threads:>7.0f}")
    print("The last tenth over the second: memory {:.2f}, descriptors {:.2f}, threads {:.2f}".format(
        *(last / second for last, second in zip(rows[-1], rows[1]))))
    return "\n".join(server.violations[:10]) or home.stop()


def main():
    home = Home()
    server = BusyServer(home.path, nodes=100, run_seconds=0.2, kept_seconds=1)
    try:
        return soak(home, server)
    finally:
        server.close()
        home.close()


if __name__ == "__main__":
    sys.exit(main())
