"""Measures how soon a daemon with a long queue starts a job that has just arrived."""
import statistics
import time

from bench import clusters
from bench.snapshot_gen import generate
from bench.torque_dump import write_dump
from support.harness import Home

QUEUED = 100_000
PROBES = 15  # in each of the two series
GAP = 2  # seconds between probe jobs
LEAD = 20  # seconds allowed for writing and reading the dump, and for the load generator to start


class Serving:
    """One node is kept for the user `probe`, whose jobs arrive at known times."""

    def __init__(self):
        cluster = generate(1000, QUEUED)
        cluster["nodes"].append({"name": "spare", "cores": 2 * PROBES, "mem_mb": 1024})
        offsets = [LEAD + GAP * number + (LEAD // 2) * (number >= PROBES) for number in range(2 * PROBES)]
        cluster["queued"] += [{"id": 900_000 + number, "user": "probe", "group": "probe", "queue": "batch", "nodes": 1,
                               "ppn": 1, "walltime": 3600, "submit": offset} for number, offset in enumerate(offsets)]
        self.home = Home()
        now = int(time.time())
        self.arrivals = [(f"job {900_000 + number}.head started", now + each) for number, each in enumerate(offsets)]
        write_dump(cluster, self.home.path, now)
        self.home.configure(f"{clusters.POLICY}LOGLEVEL 1\nRMPOLLINTERVAL 1:00:00\nSRCFG[p] PERIOD=INFINITY "
                            "HOSTLIST=spare USERLIST=probe\nRMCFG[x] TYPE=SIM NODEFILE=pbsnodes.xml JOBFILE=qstat.xml")
        self.home.start()

    def median_delay(self):
        """Over the next series of probe jobs, the median seconds from running `lanai wake` until the start is
        logged."""
        delays = []
        for _ in range(PROBES):
            line, arrival = self.arrivals.pop(0)
            time.sleep(max(arrival + 0.05 - time.time(), 0))
            if line in self.home.log():
                raise RuntimeError("a job started before it was timed; the machine is too slow for LEAD and GAP")
            began = time.monotonic()
            self.home.output("wake")
            while line not in self.home.log():
                time.sleep(0.002)
            delays.append(time.monotonic() - began)
        return statistics.median(delays)
