"""Measures how fast whichever scheduler is running starts jobs: python3 -m live.measure_starts, from tests/.

Times are taken by the jobs' own scripts, so the nodes' clocks must agree with this host's. The burst stops and starts
the default queue, and needs 200 idle processors.
"""
import random
import statistics
import time

from live.real_server import RealServer, output

SAMPLES, BURST = 25, 200


def submit_stamping(server, name, then=""):
    server.qsub("-S", "/bin/sh", "-l", "nodes=1,walltime=600", script=f"date +%s.%N > {server.folder}/{name}\n{then}")


def stamps(server, pattern, count):
    while len(found := [text for file in server.folder.glob(pattern) if (text := file.read_text())]) < count:
        time.sleep(0.5)
    return sorted(map(float, found))


def submit_to_start(server):
    delays = []
    for number in range(SAMPLES):
        time.sleep(2 + random.random())
        submit_stamping(server, f"single{number}")
        returned = time.time()
        delays.append(stamps(server, f"single{number}", 1)[0] - returned)
    return delays


def burst(server):
    """Returns two rates in jobs a second: from waking the scheduler until all jobs are in state R, and from the first
    job's script to the last."""
    queue = output("qmgr", "-c", "list server default_queue").split()[-1]
    output("qstop", queue)
    try:
        for number in range(BURST):
            submit_stamping(server, f"burst{number}", "exec sleep 600")
        time.sleep(5)
    finally:
        output("qstart", queue)
    output("qmgr", "-c", "set server scheduling = true")  # wakes the scheduler
    woken = time.time()
    while output("qstat", "-Q", queue).split()[-7] != str(BURST):
        time.sleep(0.1)
    in_state_r = time.time()
    first, *_, last = stamps(server, "burst*", BURST)
    return BURST / (in_state_r - woken), (BURST - 1) / (last - first)


def main():
    RealServer.require_idle()
    server = RealServer()
    try:
        delays = submit_to_start(server)
        print(f"submit to start: median {statistics.median(delays):.3f} s, from {min(delays):.3f} to {max(delays):.3f}")
        print("burst: {:.1f} jobs a second to state R, {:.1f} from first script to last".format(*burst(server)))
    finally:
        server.close()


if __name__ == "__main__":
    main()
