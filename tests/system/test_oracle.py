"""Runs lanai plan on the queues that live/compare_with_maui.py recorded, and compares the result with the decisions of
Maui 3.3.2."""
import json
import unittest

from support.harness import FIXTURES, run

STATES = {"starting": "started", "held": "blocked", "deferred": "blocked"}

# Every job that is started or blocked by one scheduler and not by the other, and why. See docs/migrating.md.
NEVER_FIT = ("a2 b5 d3", "Maui leaves waiting the jobs that no partition, node limit or reservation would ever let in")
DIFFERENCES = {
    "node-formula": [NEVER_FIT, ("a7 b2 b3 c1 c5", "Maui allows one job fewer than a node's MAXJOBPERUSER")],
    "node-limits": [NEVER_FIT, ("b3 c1 c5", "Maui cuts a quoted PRIORITYF at a blank, and loses the limit after it")],
    "partitions": [NEVER_FIT, ("a1 a6", "Maui reserves in a job's default partition though another has room now")],
    "priority": [("a7", "Lanai's order of nodes leaves room for one more job")],
    "size-limits": [("a5 c1 c3", "Maui skips the backfill under soft limits, so c1 goes before jobs within theirs")],
    "soft-and-hard-limits": [("b6", "Maui reserves for a job that is over a soft limit, which keeps it from backfill")],
    "standing-partial": [NEVER_FIT],
    "standing-shares": [NEVER_FIT, ("a4 b1 c1", "Maui reserves the whole TASKCOUNT on each node of the HOSTLIST")],
}
# The expected differences in priority, by (case, job). For NODEWEIGHT, Maui counts no nodes for a job that names its
# host, so each difference is the weight of one node.
NAMED_HOST = {("node-sets", "d6"): 30_000, ("priority", "d6"): 26}

# The cases in which hosts and reservations must agree too. In the others, they differ because of DIFFERENCES or the
# order of nodes: Lanai prefers nodes that are reserved later on, and Maui's LASTAVAILABLE prefers the nodes whose free
# resources change last.
SAME_PLACES = ("best-fit", "idle-limits", "node-sets", "single-job", "standing-whole", "targets")


def plan(case, now):
    """Returns Lanai's decisions for a case, in the form of the recorded maui.json."""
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

    def test_priorities(self):
        gaps = {(case, name): ours[name]["priority"] - job["priority"]
                for case, (mauis, ours) in self.cases.items() for name, job in mauis.items()}
        self.assertEqual({job: gap for job, gap in gaps.items() if gap}, NAMED_HOST)

    def test_started_and_blocked_jobs(self):
        def outcome(job):
            return "idle" if job["state"] == "reserved" else job["state"]
        for case, (mauis, ours) in self.cases.items():
            with self.subTest(case):
                self.assertEqual({name for name in mauis if outcome(mauis[name]) != outcome(ours[name])},
                                 {name for names, _ in DIFFERENCES.get(case, []) for name in names.split()})

    def test_hosts_and_reservations(self):
        def view(_, jobs):
            return {(name, json.dumps({**job, "priority": None}, sort_keys=True)) for name, job in jobs.items()}
        self.assert_same(SAME_PLACES, view)

    def test_no_case_has_a_tie(self):
        """Maui's order among jobs of equal priority is unspecified."""
        for case, (jobs, _) in self.cases.items():
            self.assertEqual(len({job["priority"] for job in jobs.values()}), len(jobs), case)
