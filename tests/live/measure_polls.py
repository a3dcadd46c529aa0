"""Measures what one more job costs a scheduler that has a long queue: python3 -m live.measure_polls PID, from tests/.

One job takes the whole cluster, and 4,000 wait behind it. The scheduler's RMPOLLINTERVAL should be ten minutes or more,
so that it polls only when the server announces a job.
"""
import sys
import time

from bench.processes import cpu_seconds, peak_megabytes
from live.real_server import RealServer

QUEUED, ARRIVALS, PAUSE = 4000, 20, 3
QUIET_SECONDS = 0.02  # of CPU in 20 s, which Lanai exceeds while it still has comments to write


def cpu_during(pid, action):
    before = cpu_seconds(pid)
    action()
    return cpu_seconds(pid) - before


def main(pid):
    RealServer.require_idle()
    server = RealServer()
    try:
        procs = sum(int(node["np"]) for node in server.list_nodes().values())
        server.qsub("-l", f"nodes={procs},walltime=2:00:00", script="exec sleep 7200")
        time.sleep(PAUSE)
        for number in range(QUEUED):
            server.qsub("-l", f"nodes=1:ppn={1 + number % 4},walltime={600 * (1 + number % 7)}")
        while cpu_during(pid, lambda: time.sleep(20)) > QUIET_SECONDS:
            pass

        def arrive():
            server.qsub("-l", "nodes=1,walltime=600")
            time.sleep(PAUSE)
        costs = sorted(cpu_during(pid, arrive) for _ in range(ARRIVALS))
        print(f"one more job: median {1000 * costs[ARRIVALS // 2]:.1f} ms of CPU; peak {peak_megabytes(pid):.0f} MB")
    finally:
        server.submitted.reverse()  # the waiting ones first, or they would start
        server.close()


if __name__ == "__main__":
    main(int(sys.argv[1]))
