"""Many clients at once. As a program, it keeps up a crowd on a daemon's socket until its input ends."""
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
    """Starts so many processes of one command at the same moment, and returns how many fail."""
    gate, opener = os.pipe()
    crowd = [subprocess.Popen(["sh", "-c", 'read -r _; exec "$@"', "sh", *command], env=environment, stdin=gate,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for _ in range(count)]
    os.close(opener)
    os.close(gate)
    return sum(each.wait() != 0 for each in crowd)


def some_target(rng, jobs):
    """Mostly checkjob, and now and then the whole of showq."""
    targets = {f"/v1/jobs/{rng.randrange(jobs)}": 700, "/v1/counts": 150, "/v1/status": 20, "/v1/backfill": 20,
               f"/v1/jobs?user=user{rng.randrange(100):03d}": 50, f"/v1/estimates/{rng.randrange(jobs)}": 50,
               "/v1/jobs?fields=id,state": 9, "/v1/jobs": 1}
    return rng.choices(list(targets), list(targets.values()))[0]


async def client(socket, rng, jobs, statuses, is_over):
    """Asks again as soon as it has its answer."""
    while not is_over.done():
        try:
            reader, writer = await asyncio.open_unix_connection(socket, limit=2**20)
            writer.write(f"GET {some_target(rng, jobs)} HTTP/1.0\r\n\r\n".encode())
            status = (await reader.readline()).split()[1].decode()
            while await reader.read(2**20):
                pass
            writer.close()
        except (OSError, IndexError):
            status = "dropped"
        statuses[status] += 1


async def keep_up(socket, jobs):
    statuses = collections.Counter()
    is_over = asyncio.get_running_loop().run_in_executor(None, sys.stdin.read)
    await asyncio.gather(*(client(socket, random.Random(seed), jobs, statuses, is_over) for seed in range(SIZE)))
    print(json.dumps(statuses))


if __name__ == "__main__":
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    asyncio.run(keep_up(sys.argv[1], int(sys.argv[2])))
