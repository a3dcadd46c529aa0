"""Plans the queues that live/compare_with_maui.py recorded, and compares with what Maui 3.3.2 made of them."""
import json
import unittest

from support.harness import FIXTURES, run

STATES = {"starting": "started", "held": "blocked", "deferred": "blocked"}

# The jobs that may be started or blocked by one scheduler and not by the other, and why.
DIFFERENCES = {
    "node-formula": ("a7 b2 b3 b6 c1 c5", "Maui allows one job fewer than a node's MAXJOBPERUSER, so node02 stays "
                                          "empty, and then reserves nodes whose limits forbid the start"),
    "node-limits": ("b3 b6 c1 c5", "Maui cuts a quoted PRIORITYF at its first blank, and loses the limit after it"),
    "partitions": ("a2 b5 d3", "Maui lists as idle the jobs that fit in no partition"),
    "size-limits": ("a5 c1 c3", "Maui skips the backfill under soft limits, so c1 gets in before jobs within theirs"),
    "soft-and-hard-limits": ("b6", "Maui reserves for a job that is over a soft limit, which keeps it from backfill"),
    "standing-shares": ("a4 b1 c1", "Maui reserves the whole TASKCOUNT on each node of the HOSTLIST"),
}

# Here the hosts and the reservations must agree too. Elsewhere a difference above moves them, or the order of nodes
# does: Lanai prefers those that are promised later on, and Maui's LASTAVAILABLE those whose room changes last.
SAME_PLACES = ("best-fit", "idle-limits", "node-sets", "single-job", "standing-whole", "targets")


def plan(case, now):
    """Lanai's answers, in the form of Maui's."""
    result = run("plan", "--json", "--config", case / "maui.cfg", "--nodes", case / "nodes.xml",
                 "--jobs", case / "jobs.xml", "--queues", case / "queues.txt", "--now", now, check=True)
    jobs = {}
    for job in json.loads(result.stdout)["jobs"]:
        state = STATES.get(job["state"], job["state"])
        places = {"started": {"nodes": job["nodes"]},
                  "reserved": {"start": job["start"], "hosts": sorted(job["nodes"])}}
        jobs[job["name"]] = {"priority": job["priority"], "state": state, **places.get(state, {})}
    return jobs


class OracleTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.cases = {}
        for case in sorted((FIXTURES / "oracle").iterdir()):
            recorded = json.loads((case / "maui.json").read_text())
            cls.cases[case.name] = recorded["jobs"], plan(case, recorded["now"])

    def assert_same(self, cases, view):
        for case in cases:
            with self.subTest(case):
                self.assertEqual(*(view(case, jobs) for jobs in self.cases[case]), "Maui's is first")

    def assert_same_jobs(self, state):
        def view(case, jobs):
            excused = DIFFERENCES.get(case, ("",))[0].split()
            return {name for name, job in jobs.items() if job["state"] == state and name not in excused}
        self.assert_same(self.cases, view)

    def test_priorities(self):
        self.assert_same(self.cases, lambda _, jobs: {(name, job["priority"]) for name, job in jobs.items()})

    def test_blocked_jobs(self):
        self.assert_same_jobs("blocked")

    def test_started_jobs(self):
        self.assert_same_jobs("started")

    def test_hosts_and_reservations(self):
        def view(_, jobs):
            return {(name, json.dumps({**job, "priority": None}, sort_keys=True)) for name, job in jobs.items()}
        self.assert_same(SAME_PLACES, view)

    def test_no_case_has_a_tie(self):
        """Maui's order among equals is unspecified."""
        for case, (jobs, _) in self.cases.items():
            self.assertEqual(len({job["priority"] for job in jobs.values()}), len(jobs), case)
