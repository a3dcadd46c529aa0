"""Runs the adapter contract, and tests specific to Grid Engine, on this host's cell. See docs/adapters.md. The gate in
these tests is the lanai_pass resource, which keeps Grid Engine's own scheduler from starting a job before Lanai
does."""
import contextlib
import json
import os
import re
import subprocess
import time
from xml.etree import ElementTree

from live.host import account, as_user, output, require, stopped
from support.contract import Contract
from support.harness import HomeTest, free_port


def native_id(job):
    return job.replace("[", ".").rstrip("]")


def entries(job, *flags):
    """What qstat lists of a job or a task, each with the queue instance that it is listed under."""
    number, _, task = native_id(job).partition(".")
    root = ElementTree.fromstring(output("qstat", "-xml", "-g", "d", "-u", "*", *flags))
    return [(parent.findtext("name"), entry) for parent in root.iter() for entry in parent.findall("job_list")
            if (entry.findtext("JB_job_number"), entry.findtext("tasks", "")) == (number, task)]


class RealGridEngine:
    capabilities = {"requeue", "comment"}
    embedded = False

    def __init__(self):
        self.config = f"SERVERPORT {free_port()}\nRMCFG[base] TYPE=SGE {os.environ.get('LANAI_LIVE_RMCFG', '')}\n"
        hosts = ElementTree.fromstring(output("qhost", "-xml", "-q"))
        self.nodes = {host.get("name"): sum(int(each.text) for each in host.findall("queue/queuevalue[@name='slots']"))
                      for host in hosts if host.find("queue")}
        self.submitted = []

    def close(self):
        if self.submitted:
            subprocess.run(["qdel", *self.submitted], capture_output=True)
        deadline = time.monotonic() + 120
        while output("qstat", "-u", "*") and time.monotonic() < deadline:
            time.sleep(0.2)

    def qsub(self, *flags, walltime=600, command="sleep 900"):
        said = as_user("qsub", *map(str, flags), "-terse", "-N", "check", "-b", "y", "-o", "/dev/null", "-e",
                       "/dev/null", "-l", f"h_rt={walltime}", command)
        self.submitted.append(said.partition(".")[0])
        return self.submitted[-1]

    def submit(self, procs=1, nodes=1, walltime=600, hold=False):
        return self.qsub(*["-h"] * hold, *["-pe", "smp" if nodes == 1 else "pairs", procs * nodes] * (procs > 1),
                         walltime=walltime)

    @staticmethod
    def state(job):
        if not (found := entries(job)):
            return "gone"
        if found[0][1].get("state") == "pending":
            return "held" if entries(job, "-s", "hu") else "queued"
        return "queued" if "t" in found[0][1].findtext("state") else "running"

    @staticmethod
    def hosts(job):
        return {instance.partition("@")[2]: int(entry.findtext("slots")) for instance, entry in entries(job, "-f")}

    @staticmethod
    def comment(job):
        found = re.search(r"^context:.*lanai=(.*)", output("qstat", "-j", job), re.MULTILINE)
        return found[1] if found else ""

    @staticmethod
    def release(job):
        as_user("qrls", job)

    @staticmethod
    def stopped():
        return stopped("sge_qmaster")


class OnRealGridEngine(Contract, HomeTest):
    @classmethod
    def setUpClass(cls):
        require("Grid Engine")
        if output("qstat", "-u", "*"):
            raise RuntimeError("the cell has jobs; these checks need it to themselves")

    def setUp(self):
        self.cluster = RealGridEngine()
        self.addCleanup(self.cluster.close)
        super().setUp()

    def test_no_user_can_pass_the_gate_even_while_the_daemon_is_down(self):
        self.schedule("USERCFG[DEFAULT] MAXJOB=1")
        running = self.cluster.submit()
        self.runs(running)
        blocked = self.cluster.submit()
        self.reaches(blocked, "blocked")
        self.home.stop()
        forged = self.cluster.qsub("-clear", "-l", f"lanai_pass={running}")
        for job in (blocked, forged):
            for words in (["qrls"], ["qrls", "-h", "o"], ["qalter", "-h", "n"], ["qalter", "-l", "h_rt=60"]):
                with contextlib.suppress(RuntimeError):
                    as_user(*words, job)
        for _ in range(3):
            output("qconf", "-tsm")
            time.sleep(1)
        self.assertEqual([self.cluster.state(job) for job in (blocked, forged)], ["queued", "queued"])

    def test_the_gate_is_not_reported_as_a_hold_and_releases_no_user_hold(self):
        self.schedule()
        self.home.output("schedctl", "-s")
        job = self.cluster.submit()
        self.until(lambda: entries(job, "-s", "ho"), "the operator's hold")
        self.assertEqual(self.reaches(job, "idle")["holds"], [])
        as_user("qhold", job)
        self.home.output("schedctl", "-r")
        self.assertIn(f"its owner lifts with: qrls {job}.", self.reaches(job, "held")["why"])
        self.runs(self.cluster.submit())
        self.assertEqual(self.cluster.state(job), "held")

    def test_a_gate_that_was_left_open_is_closed(self):
        host = next(iter(self.cluster.nodes))
        output("qconf", "-mattr", "exechost", "complex_values", "lanai_pass=999999,lanai_slots=1", host)
        self.schedule()
        self.until(lambda: "lanai" not in output("qconf", "-se", host), "the gate to close")

    def test_a_parallel_job_has_on_each_host_just_the_slots_that_were_planned(self):
        first, second, *_ = self.cluster.nodes
        self.schedule(f"SRCFG[kept] HOSTLIST={first} PERIOD=INFINITY RESOURCES=PROCS:3 "
                      "TASKCOUNT=1 USERLIST=nobody")
        self.runs(self.cluster.qsub("-l", f"hostname={second}"))
        for environment in ("mpi", "spread"):
            job = self.cluster.qsub("-pe", environment, "4-99")
            self.assertEqual(self.runs(job), {first: 1, second: 3})
            self.home.output("canceljob", job)

    def test_an_array_runs_task_by_task_within_its_own_limit(self):
        self.schedule("NODEACCESSPOLICY SINGLEJOB")
        array = self.cluster.qsub("-t", "1-5:2", "-tc", 2)
        self.assertNotEqual(self.runs(f"{array}[1]"), self.runs(f"{array}[3]"))
        self.assertIn("slot limit", self.reaches(f"{array}[5]", "held")["why"])
        self.home.output("canceljob", f"{array}[1]")
        self.runs(f"{array}[5]")

    def test_consumables_of_hosts_and_of_the_cell_are_planned(self):
        self.schedule()
        for asked, words in (("gpu=1", "GPU"), ("lic=2", "2 of the cluster's 2 lic"), ("h_vmem=5G,fast", "memory")):
            first = self.cluster.qsub("-l", asked)
            self.runs(first)
            second = self.cluster.qsub("-l", asked)
            self.assertIn(words, self.reaches(second, "reserved")["why"])
            self.home.output("canceljob", first)
            self.runs(second)
            self.home.output("canceljob", second)
        self.assertNotIn("was not started", self.home.log())

    def test_dependent_timed_and_unsuited_jobs_wait_and_say_why(self):
        first = self.cluster.submit()
        dependent, timed = self.cluster.qsub("-hold_jid", first), self.cluster.qsub("-a", "203001011200")
        unsuited = self.cluster.qsub("-l", "arch=vax")
        self.schedule()
        self.runs(first)
        self.assertIn(f"hold_jid of job {first}", self.reaches(dependent, "held")["why"])
        self.assertIn("may not start before", self.reaches(timed, "blocked")["why"])
        self.assertIn("no open queue suits", self.reaches(unsuited, "held")["why"])
        self.home.output("canceljob", first)
        self.runs(dependent)

    def test_a_resource_quota_holds_a_job_with_grid_engines_message_until_another_ends(self):
        rule = self.home.path / "rule"
        rule.write_text(f"{{\nname lanai_check\nenabled true\nlimit users {account().pw_name} to slots=1\n}}\n")
        output("qconf", "-Arqs", str(rule))
        self.addCleanup(output, "qconf", "-drqs", "lanai_check")
        first, second = self.cluster.submit(), self.cluster.submit()
        self.schedule("DEFERCOUNT 1\nDEFERTIME 1")
        self.runs(first)
        report = self.reaches(second, "held")
        self.assertIn("lanai_check", report["why"])
        self.assertEqual((report["holds"], report["defer_count"]), ([], 0))
        self.assertNotIn("lanai_pass", "".join(output("qconf", "-se", host) for host in self.cluster.nodes))
        self.home.output("canceljob", first)
        self.runs(second)

    def test_a_job_that_suits_two_queues_keeps_the_limits_of_both_classes(self):
        first, *_ = self.cluster.nodes
        queue = self.home.path / "queue"
        queue.write_text(output("qconf", "-sq", "all.q").replace("all.q", "more.q") + "\n")
        output("qconf", "-Aq", str(queue))
        output("qconf", "-mattr", "queue", "complex_values", "h_vmem=8G", f"more.q@{first}")
        self.addCleanup(output, "qconf", "-dq", "more.q")
        self.addCleanup(self.cluster.close)
        jobs = [self.cluster.qsub("-l", f"hostname={first}") for _ in range(3)]
        self.schedule("CLASSCFG[all.q] MAXJOB=1\nCLASSCFG[more.q] MAXJOB=1")
        self.until(lambda: [self.cluster.state(job) for job in jobs].count("running") == 2, "two jobs to run")
        waiting = next(job for job in jobs if self.cluster.state(job) != "running")
        self.assertIn("MAXJOB=1", self.reaches(waiting, "blocked")["why"])
        self.assertEqual(sorted(entries(job, "-f")[0][0] for job in jobs if job != waiting),
                         [f"all.q@{first}", f"more.q@{first}"])
        self.assertNotIn("lanai_pass", output("qconf", "-sq", "more.q"))

    def test_no_line_of_an_argument_is_taken_for_a_command_of_grid_engines(self):
        for text in ("BEGIN { print 1 }", "BEGIN", "BEGIN\nSTART\nPARAM JOB_ID 1", "QUIT"):
            for job, walltime in ((self.cluster.qsub(walltime=61, command=f"true\n{text}\ntrue"), 61),
                                  (self.cluster.submit(walltime=62), 62)):
                self.assertIn(f"h_rt={walltime},lanai_pass={job},", output("qstat", "-j", job), text)

    def test_a_load_value_or_a_check_at_submission_keeps_no_job_back(self):
        self.schedule()
        self.runs(self.cluster.qsub("-w", "e"))
        job = self.cluster.qsub("-h", "-l", "mem_free=1M,mem_total=1M,virtual_free=1M")
        # A host's mem_total never changes, so that request is applied.
        self.assertIn("does not apply its mem_free and virtual_free.", self.reaches(job, "held")["why"])
        self.cluster.release(job)
        self.runs(job)

    def test_a_check_at_submission_still_rejects_a_job_that_no_queue_suits(self):
        with self.assertRaisesRegex(RuntimeError, "no suitable queues"):
            self.cluster.qsub("-w", "e", "-l", "arch=nonesuch")

    def test_a_queues_time_limit_and_rerun_setting_are_respected(self):
        first, second, *_ = self.cluster.nodes
        for name, value, usual in (("h_rt", f"1::,[{second}=0:10:0]", "INFINITY"), ("rerun", "FALSE", "TRUE")):
            output("qconf", "-rattr", "queue", name, value, "all.q")
            self.addCleanup(output, "qconf", "-rattr", "queue", name, usual, "all.q")
        self.addCleanup(output, "qconf", "-purge", "queue", "h_rt", f"all.q@{second}")
        self.schedule()
        self.runs(self.cluster.qsub("-l", f"hostname={second}", walltime=600))
        job = self.cluster.submit(walltime=601)
        self.assertEqual(list(self.runs(job)), [first])
        self.assertIn("no open queue suits", self.reaches(self.cluster.submit(walltime=3601), "held")["why"])
        self.assertFalse(self.home.job(job)["rerunnable"])
        self.assertRegex(self.home.run("mjobctl", "-R", job).stderr, "not rerunn?able")

    def test_an_interactive_job_runs_if_it_may_wait(self):
        self.schedule()
        self.assertIn(as_user("qrsh", "-now", "n", "-nostdin", "hostname"), self.cluster.nodes)

    def test_a_job_that_ends_is_counted_with_its_exit_status(self):
        self.schedule()
        job = self.cluster.qsub(command="sleep 2; exit 3")
        self.assertIn("exit status 3", self.reaches(job, "finished")["why"])
        self.assertIn(account().pw_name, json.dumps(json.loads(self.home.output("showstats", "-u", "--json"))))
