"""The OpenPBS adapter on a stand-in, and on recorded dumps."""
import json
import time
import unittest

from support.harness import FIXTURES, HomeTest, run
from support.openpbs_scenarios import OpenPbsScenarios
from support.openpbs_stand_in import OpenPbs
from support.stand_in_test import StandInTest

DUMPS = FIXTURES / "openpbs"


class OnTheStandIn(OpenPbsScenarios, HomeTest):
    def setUp(self):
        super().setUp()
        self.use(OpenPbs(self.home.path))

    def test_nothing_is_started_beside_another_scheduler(self):
        self.cluster.on_register = lambda _: [15230, "A scheduler is connected"]
        job = self.cluster.qsub("1:ncpus=1", hold=True)
        self.schedule()
        self.until(lambda: "stop pbs_sched" in self.home.log(), "the complaint")
        del self.cluster.on_register
        self.cluster.release(job)
        self.runs(job)

    def test_without_the_right_to_register_it_schedules_but_suspends_nothing(self):
        self.cluster.on_register = lambda _: [15007, "Unauthorized Request"]
        job = self.cluster.submit()
        self.schedule()
        self.runs(job)
        self.assertIn("is not OpenPBS's registered scheduler", self.home.log())
        self.assertIn("only OpenPBS's registered scheduler", self.home.run("mjobctl", "-s", job).stderr)

    def test_an_exclusive_reservation_keeps_its_whole_node(self):
        with self.cluster.lock:
            name = self.cluster.rsub("1:ncpus=1:host=n1", int(time.time()) + 60, 3600)
            self.cluster.reservations[name]["Resource_List.place"] = "excl"
        self.schedule()
        self.until(lambda: self.cluster.reservation(name), "the confirmation")
        outsider = self.cluster.qsub("1:ncpus=1:host=n1")
        self.assertIn("reservation " + name.partition(".")[0], self.reaches(outsider, "reserved")["why"])

    def test_a_vnodes_own_sharing_is_said_not_to_be_applied(self):
        self.cluster.all_vnodes["n2"]["sharing"] = "force_excl"
        self.schedule()
        self.until(lambda: "the sharing of vnodes such as n2 is not applied" in self.home.log(), "the warning")

    def test_limits_that_the_server_leaves_to_its_scheduler_are_applied_or_named(self):
        self.cluster.queues["workq"].update({"max_run": "[u:PBS_GENERIC=1]", "max_run_res.ncpus": "[o:PBS_ALL=8]"})
        first, second = self.cluster.submit(), self.cluster.submit()
        self.schedule()
        self.runs(first)
        self.assertIn("PBS lets queue workq run 1 job of one user", self.reaches(second, "blocked")["why"])
        self.assertIn("queue workq's max_run_res.ncpus = [o:PBS_ALL=8] is not applied", self.home.log())


class Detection(StandInTest):
    def test_torque_is_found_though_the_host_has_a_pbs_conf(self):
        (self.home.path / "pbs.conf").write_text("PBS_EXEC=/nonexistent\n")
        self.start(f"RMCFG[base] CONFIGFILE={self.home.path}/pbs.conf")
        self.reaches(self.server.submit("nodes=1"), "running")


class Dumps(unittest.TestCase):
    @staticmethod
    def plan(jobs="qstat-f.json", nodes="pbsnodes-av.json"):
        return run("plan", "--json", "--now", 1798194240, "--config", "/dev/null", "--nodes", DUMPS / nodes, "--jobs",
                   DUMPS / jobs, "--queues", DUMPS / "qstat-Qf.json", "--server", DUMPS / "qstat-Bf.json")

    def jobs(self, *files):
        return {job["id"].removesuffix(".head"): job for job in json.loads(self.plan(*files).stdout)["jobs"]}

    def test_plan_reads_what_runs_and_says_why_the_rest_waits(self):
        jobs = self.jobs()
        self.assertEqual((jobs["3"]["nodes"], jobs["4"]["nodes"]), ({"n1": 4, "n2": 4}, {"n3": 6}))
        self.assertEqual(jobs["3"]["start"], 1798194190)
        self.assertEqual({job: jobs[job]["state"] for job in ("6", "22", "23", "25", "10[20]")},
                         {"6": "suspended", "22": "held", "23": "held", "25": "blocked", "10[20]": "held"})
        self.assertEqual(jobs["26"]["nodes"], {"big[1]": 2})
        self.assertIn("is stopped", jobs["29"]["why"])

    def test_a_dump_with_every_subjob_gives_the_same_waiting_jobs(self):
        waiting = [{job for job, values in self.jobs(file).items() if values["state"] not in ("running", "finished")}
                   for file in ("qstat-f.json", "qstat-t-f.json")]
        self.assertEqual(*waiting)

    def test_the_wrong_file_is_named(self):
        self.assertIn('qstat-Qf.json has "Queue" where "Jobs" was expected', self.plan("qstat-Qf.json").stderr)
        self.assertIn("accounting.log is not JSON", self.plan("accounting.log").stderr)
