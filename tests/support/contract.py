"""What must hold of every adapter, whatever is behind it."""
import json
import re
import signal
import time

IGNORE_LOAD = "NODEAVAILABILITYPOLICY DEDICATED\n"  # the tests fill every slot, whatever else the hosts do


class OnACluster:
    """To be mixed into a HomeTest that has a `cluster`, with at least two idle nodes of two processors.

    A cluster has `config`, `abilities`, and `nodes`, which gives the processors of each. `submit(procs, nodes,
    walltime, hold)` returns the id that Lanai gives the job. `state(job)` is queued, held, running, suspended or gone,
    and `hosts(job)` counts processors. It has `comment(job)` if it takes comments. Unless it is `embedded`, it has
    `release(job)`, and `stopped()` for a time in which it does not answer.
    """

    def use(self, cluster):
        self.cluster = cluster
        self.addCleanup(cluster.close)

    def schedule(self, config="", *flags):
        self.home.configure(f"{self.cluster.config}RMPOLLINTERVAL 1\nLOGLEVEL 1\n{IGNORE_LOAD}{config}")
        self.home.start(*flags)

    def submit_too_big(self):
        return self.cluster.submit(procs=2, nodes=len(self.cluster.nodes) * 50)

    def becomes(self, job, state):
        self.until(lambda: self.cluster.state(job) == state, f"job {job} to be {state} in its manager")

    def runs(self, job):
        """Waits until the job runs, checks that it does so where Lanai sent it, and returns those hosts."""
        self.becomes(job, "running")
        hosts = self.cluster.hosts(job)
        self.assertEqual(self.reaches(job, "running")["nodes"], hosts)
        sent_to = self.until(lambda: re.findall(rf"job {re.escape(job)} started on (.*)", self.home.log()))[-1]
        self.assertEqual(set(re.split(", | and ", sent_to)), set(hosts))
        return hosts

    def fill(self):
        """Returns jobs that take every processor."""
        return [self.cluster.submit(procs=procs) for procs in sorted(self.cluster.nodes.values(), reverse=True)]


class Contract(OnACluster):
    def outside_only(self):
        if self.cluster.embedded:
            self.skipTest("this cluster is part of the daemon")

    def test_it_reports_the_nodes_and_declares_its_abilities(self):
        self.schedule()
        nodes = json.loads(self.home.output("diagnose", "-n", "--json"))["nodes"]
        self.assertEqual({node["name"]: node["configured"]["procs"] for node in nodes}, self.cluster.nodes)
        (manager,) = json.loads(self.home.output("diagnose", "-R", "--json"))["managers"]
        self.assertEqual((manager["answers"], set(manager["abilities"])), (True, self.cluster.abilities))

    def test_check_config_warns_of_a_policy_that_needs_more(self):
        for act in ("requeue", "suspend", "checkpoint"):
            self.home.configure(f"{self.cluster.config}PREEMPTPOLICY {act.upper()}")
            said = self.home.output("check-config")
            self.assertEqual(f"cannot {act} a job" in said, act not in self.cluster.abilities, said)

    def test_jobs_run_where_they_are_sent(self):
        serial, parallel = self.cluster.submit(), self.cluster.submit(procs=2, nodes=2, walltime=900)
        self.schedule()
        self.assertEqual(list(self.runs(serial).values()), [1])
        self.assertEqual(list(self.runs(parallel).values()), [2, 2])
        self.assertIn("of 00:15:00", self.home.output("checkjob", parallel))

    def test_a_job_waits_for_room_and_takes_it_when_another_is_cancelled(self):
        first, *others = self.fill()
        waiting = self.cluster.submit()
        self.schedule()
        for job in (first, *others):
            self.runs(job)
        self.reaches(waiting, "reserved")
        freed = self.cluster.hosts(first)
        self.home.output("canceljob", first)
        self.becomes(first, "gone")
        self.assertEqual(list(self.runs(waiting)), list(freed))

    def test_a_job_that_its_owner_holds_waits_for_the_owner(self):
        held, other = self.cluster.submit(hold=True), self.cluster.submit()
        self.schedule()
        self.runs(other)
        self.assertIn("has a user hold on it", self.reaches(held, "held")["why"])
        self.assertIn("itself still holds", self.home.run("releasehold", "-a", held).stderr)
        self.assertEqual(self.cluster.state(held), "held")
        if not self.cluster.embedded:
            self.cluster.release(held)
            self.runs(held)

    def test_a_job_that_can_never_run_is_deferred_and_told_why(self):
        job = self.submit_too_big()
        self.schedule()
        self.assertEqual(self.reaches(job, "deferred")["reason"], "NoResources")
        if "comment" in self.cluster.abilities and not self.cluster.embedded:
            self.until(lambda: "deferred (NoResources)" in self.cluster.comment(job), "the comment")

    def test_it_does_what_it_declares_and_refuses_the_rest(self):
        job = self.cluster.submit()
        self.schedule()
        self.runs(job)
        self.home.output("schedctl", "-s")
        for act, flag, state, standing in (("suspend", "-s", "suspended", "suspended"),
                                           ("suspend", "-r", "running", "running"),
                                           ("requeue", "-R", "queued", "idle")):
            result = self.home.run("mjobctl", flag, job)
            if act in self.cluster.abilities:
                self.assertEqual(result.returncode, 0, result.stderr)
                self.becomes(job, state)
                self.reaches(job, standing)
            elif flag != "-r":
                self.assertIn(f"cannot {act} a job", result.stderr)
                self.assertEqual(self.cluster.state(job), "running")

    def test_test_mode_leaves_no_mark(self):
        self.outside_only()
        fits, never = self.cluster.submit(), self.submit_too_big()
        self.schedule("", "--test")
        self.reaches(fits, "starting")
        self.reaches(never, "deferred")
        self.until(lambda: json.loads(self.home.output("status", "--json"))["iterations"] > 2, "more passes")
        self.assertEqual(self.cluster.state(fits), "queued")
        if "comment" in self.cluster.abilities:
            self.assertEqual(self.cluster.comment(never), "")

    def test_a_crash_of_the_daemon_loses_no_hold_and_repeats_no_start(self):
        self.outside_only()
        running, held = self.cluster.submit(), self.cluster.submit(hold=True)
        self.schedule()
        hosts = self.runs(running)
        self.home.output("sethold", "-b", held)
        self.home.stop(signal.SIGKILL)
        self.cluster.release(held)
        self.home.start()
        self.runs(self.cluster.submit())
        self.assertEqual((self.cluster.state(held), self.cluster.hosts(running)), ("queued", hosts))
        self.assertEqual(self.home.log().count(f"job {running} started"), 1)

    def test_commands_answer_while_it_hangs_and_scheduling_resumes(self):
        self.outside_only()
        running = self.cluster.submit()
        self.schedule("RMCFG[base] TIMEOUT=3\nCLIENTTIMEOUT 2")
        self.runs(running)
        with self.cluster.stopped():
            self.until(lambda: "no answer in time" in self.home.log(), "a request to time out")
            time.sleep(1)
            queue = self.home.run("showq")
            self.assertIn("Active Jobs: 1", queue.stdout)
            self.assertRegex(queue.stderr, r"view of the cluster is \d+ seconds old")
        self.runs(self.cluster.submit())
