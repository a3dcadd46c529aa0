"""Loads a daemon with many clients at once. Run as a program (arguments: SOCKET JOB_COUNT), it keeps SIZE clients
querying until its standard input closes, and then prints how many answers had each HTTP status."""
import asyncio
import collections
import json
import os
import random
import resource
import subprocess
import sys

SIZE = 1000


def all_at_once(command, environment, count):
    """Starts `count` processes of one command at the same moment, and returns how many fail."""
    read_end, write_end = os.pipe()
    processes = [subprocess.Popen(["sh", "-c", 'read -r _; exec "$@"', "sh", *command], env=environment, stdin=read_end,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for _ in range(count)]
    os.close(write_end)
    os.close(read_end)
    return sum(each.wait() != 0 for each in processes)


def random_target(rng, jobs):
    """Picks a request at random: mostly checkjob's, and rarely a full showq."""
    targets = {f"/v1/jobs/{rng.randrange(jobs)}": 700, "/v1/counts": 150, "/v1/status": 20, "/v1/backfill": 20,
               f"/v1/jobs?user=user{rng.randrange(100):03d}": 50, f"/v1/estimates/{rng.randrange(jobs)}": 50,
               "/v1/jobs?fields=id,state": 9, "/v1/jobs": 1}
    return rng.choices(list(targets), list(targets.values()))[0]


async def client(socket, rng, jobs, statuses, is_over):
    """One client, which sends its next request as soon as the last is answered."""
    while not is_over.done():
        try:
            reader, writer = await asyncio.open_unix_connection(socket, limit=2**20)
            writer.write(f"GET {random_target(rng, jobs)} HTTP/1.0\r\n\r\n".encode())
            status = (await reader.readline()).split()[1].decode()
            while await reader.read(2**20):
                pass
            writer.close()
        except (OSError, IndexError):
            status = "dropped"
        statuses[status] += 1


async def run_clients(socket, jobs):
    statuses = collections.Counter()
    is_over = asyncio.get_running_loop().run_in_executor(None, sys.stdin.read)
    await asyncio.gather(*(client(socket, random.Random(seed), jobs, statuses, is_over) for seed in range(SIZE)))
    print(json.dumps(statuses))


if __name__ == "__main__":
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    asyncio.run(run_clients(sys.argv[1], int(sys.argv[2])))
