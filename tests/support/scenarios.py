"""Tests of scheduling on TORQUE. The same scenarios run against the fake server and against a real one."""
import re
import signal
import time

from support.contract import IGNORE_LOAD


def hosts_of(job):
    """Counts the job's processors on each host, from its exec_host."""
    hosts = {}
    for entry in job["exec_host"].split("+"):
        host, _, slots = entry.partition("/")
        for first, _, last in (piece.partition("-") for piece in slots.split(",")):
            hosts[host] = hosts.get(host, 0) + int(last or first) - int(first) + 1
    return hosts


class Scenarios:
    """To be mixed into a HomeTest that has a `server`, with at least two idle nodes of two processors."""

    def schedule(self, config=""):
        self.nodes = {name: node for name, node in self.server.list_nodes().items() if node["state"] == "free"}
        self.procs = sum(int(node["np"]) for node in self.nodes.values())
        self.home.configure(f"{self.server.config}RMPOLLINTERVAL 2\nLOGLEVEL 1\n{IGNORE_LOAD}{config}")
        self.home.start()

    def runs(self, job):
        """Waits until the job runs, checks that it does so where Lanai sent it, and returns those hosts."""
        self.until(lambda: self.server.job(job).get("substate") == "42", f"job {job} to run")
        hosts = hosts_of(self.server.job(job))
        self.assertEqual(self.reaches(job, "running")["nodes"], hosts)
        sent_to = re.findall(rf"job {re.escape(job)} started on (.*)", self.home.log())[-1]
        self.assertEqual(re.split(", | and ", sent_to)[:4], list(hosts)[:4])
        return hosts

    def is_deferred(self, job, reason):
        def matching_report():
            text = self.home.run("checkjob", job).stdout
            return text if f"job is deferred.  Reason:  {reason}" in text else None
        text = self.until(matching_report, f"job {job} to be deferred for {reason}")
        self.assertIn("State: Idle  EState: Deferred", text)
        self.assertIn(f"Holds:    Defer  (hold reason:  {reason})", text)
        return text.partition("Why:")[2]

    def release(self, job):
        self.assertIn("job holds adjusted", self.home.output("releasehold", "-a", job))
        self.assertEqual(self.home.job(job)["holds"], [])

    def test_a_multi_node_job_gets_distinct_nodes(self):
        self.schedule("JOBNODEMATCHPOLICY EXACTNODE")
        self.assertEqual(list(self.runs(self.server.submit("nodes=2:ppn=2,walltime=600")).values()), [2, 2])

    def test_named_hosts_are_used_in_their_order(self):
        self.schedule()
        first, second, *_ = self.nodes
        hosts = self.runs(self.server.submit(f"nodes={second}+{first}:ppn=2,walltime=600"))
        self.assertEqual(list(hosts.items()), [(second, 1), (first, 2)])

    def test_procs_spans_nodes(self):
        self.schedule()
        wanted = max(int(node["np"]) for node in self.nodes.values()) + 1
        self.assertEqual(sum(self.runs(self.server.submit(f"procs={wanted},walltime=600")).values()), wanted)

    def test_a_gpu_job_gets_a_gpu(self):
        self.schedule()
        if not any(int(node.get("gpus", 0)) for node in self.nodes.values()):
            self.skipTest("no node has a GPU")
        job = self.server.submit("nodes=1:ppn=1:gpus=1,walltime=600")
        (host,) = self.runs(job)
        self.assertRegex(self.server.job(job)["exec_gpus"], rf"^{host}-gpu/\d+$")

    def test_every_job_of_an_array_runs(self):
        self.schedule()
        for job in self.server.submit("nodes=1,walltime=600", array=3):
            self.assertEqual(sum(self.runs(job).values()), 1)

    def test_a_short_job_backfills_without_delaying_the_reserved_one(self):
        self.schedule()
        blocker = self.server.submit("nodes=1,walltime=1800")
        self.runs(blocker)
        wide = self.server.submit(f"procs={self.procs},walltime=600")
        reserved_start = self.reaches(wide, "reserved")["start"]
        long_job = self.server.submit("nodes=1,walltime=3600")
        short = self.server.submit("nodes=1,walltime=300")
        self.runs(short)
        self.assertEqual(self.home.job(wide)["start"], reserved_start)
        self.assertIn("reserved for another job", self.reaches(long_job, "idle")["why"])
        self.server.delete(blocker)
        self.server.delete(short)
        self.runs(wide)
        self.assertEqual(self.server.job(long_job)["job_state"], "Q")

    def test_deferral_for_resources_that_are_not_there(self):
        self.schedule("RMPOLLINTERVAL 30")
        job = self.server.submit("nodes=1,mem=900tb,walltime=600")
        self.assertIn("too little memory", self.is_deferred(job, "NoResources"))
        self.until(lambda: "deferred (NoResources)" in self.server.job(job).get("comment", ""), "the PBS comment")
        self.release(job)

    def test_deferral_for_a_system_bound(self):
        self.schedule("RMPOLLINTERVAL 30\nSYSTEMMAXJOBWALLTIME 1:00:00")
        job = self.server.submit("nodes=1,walltime=7200")
        self.assertIn("SYSTEMMAXJOBWALLTIME 1:00:00", self.is_deferred(job, "SystemLimitsExceeded"))
        self.release(job)

    def test_deferral_for_a_forbidden_qos(self):
        self.schedule("USERCFG[somebody-else] QLIST=high")
        job = self.server.submit("nodes=1,walltime=600", extension="QOS:high")
        self.assertIn("asks for QOS high", self.is_deferred(job, "QOSAccess"))
        self.release(job)
        self.runs(job)

    def test_deferral_for_a_failed_start(self):
        self.schedule()
        job = self.server.submit("nodes=1,walltime=600", fails=True)
        self.assertIn("Its start failed", self.is_deferred(job, "RMFailure"))
        self.server.repair_prologue()
        self.release(job)
        self.runs(job)

    def test_deferral_for_a_reservation_that_comes_due_over_a_limit(self):
        config = "RESERVATIONPOLICY HIGHEST\nUSERCFG[DEFAULT] MAXJOB="
        self.schedule(config + "3")
        first, second, *_ = self.nodes
        blocker = self.server.submit(f"nodes={first}:ppn={self.nodes[first]['np']},walltime=600")
        self.runs(blocker)
        job = self.server.submit(f"nodes={first},walltime=600")
        self.reaches(job, "reserved")
        self.runs(self.server.submit(f"nodes={second},walltime=600"))
        self.home.configure(f"{self.server.config}RMPOLLINTERVAL 2\n{IGNORE_LOAD}{config}1")
        self.reload()
        self.server.delete(blocker)
        self.assertIn("MAXJOB=1", self.is_deferred(job, "PolicyViolation"))
        self.release(job)

    def test_a_batch_hold_for_a_request_in_several_parts(self):
        self.schedule()
        job = self.server.submit("nodes=1:ppn=2+2:ppn=1,walltime=600")
        self.assertEqual(self.reaches(job, "held")["reason"], "PolicyViolation")
        self.release(job)
        self.assertEqual(sum(self.runs(job).values()), 4)

    def test_held_and_dependent_jobs_never_start(self):
        self.schedule()
        first = self.server.submit("nodes=1,walltime=600")
        in_pbs = self.server.submit("nodes=1,walltime=600", hold=True)
        dependent = self.server.submit("nodes=1,walltime=600", after=first)
        in_lanai = self.server.submit("nodes=1,walltime=600", hold=True)
        self.reaches(in_lanai, "held")
        self.home.output("sethold", "-b", in_lanai)
        self.server.release(in_lanai)
        self.assertIn("PBS itself still holds", self.home.run("releasehold", "-a", in_pbs, dependent).stderr)
        self.runs(self.server.submit("nodes=1,walltime=600"))
        self.assertEqual([self.server.job(job)["job_state"] for job in (in_pbs, dependent, in_lanai)], ["H", "H", "Q"])
        self.server.delete(first)
        self.server.release(in_pbs)
        self.release(in_lanai)
        for job in (in_pbs, dependent, in_lanai):
            self.runs(job)

    def preempt(self, policy):
        """Fills a node with a preemptee, and returns it and the preemptor that has taken its place."""
        self.schedule(f"PREEMPTPOLICY {policy}\nQOSWEIGHT 1\nSYSCFG[x] QLIST=hi:lo\n"
                      "QOSCFG[hi] QFLAGS=PREEMPTOR PRIORITY=1000\nQOSCFG[lo] QFLAGS=PREEMPTEE")
        name, node = next(iter(self.nodes.items()))
        victim = self.server.submit(f"nodes={name}:ppn={node['np']},walltime=600", extension="QOS:lo")
        self.runs(victim)
        preemptor = self.server.submit(f"nodes={name}:ppn=2,walltime=600", extension="QOS:hi")
        self.runs(preemptor)
        self.assertIn(f"as job {preemptor.partition('.')[0]} preempted it", self.home.job(victim)["why"])
        return victim, preemptor

    def test_a_preemptee_is_requeued_and_runs_again(self):
        victim, preemptor = self.preempt("REQUEUE")
        self.assertEqual(self.server.job(victim)["job_state"], "Q")
        self.assertEqual(self.home.job(victim)["holds"], [])
        self.server.delete(preemptor)
        self.runs(victim)
        self.assertEqual(self.server.job(victim)["start_count"], "2")

    def test_a_preemptee_is_suspended_and_resumed_even_across_a_crash(self):
        victim, preemptor = self.preempt("SUSPEND")
        self.home.stop(signal.SIGKILL)
        self.home.start()
        self.reaches(victim, "suspended")
        self.assertEqual(self.server.job(victim)["job_state"], "S")
        self.server.delete(preemptor)
        self.assertIn("resumed", self.reaches(victim, "running")["why"])
        self.assertEqual([self.server.job(victim)[key] for key in ("job_state", "start_count")], ["R", "1"])

    def test_a_standing_reservation_keeps_its_node_for_those_it_admits(self):
        name = next(iter(self.server.list_nodes()))
        self.schedule(f"SYSCFG[x] QLIST=in\nSRCFG[daily] HOSTLIST={name} QOSLIST=in")
        outsider = self.server.submit(f"nodes={name},walltime=600")
        self.assertEqual(self.runs(self.server.submit("nodes=1,walltime=600", extension="QOS:in")), {name: 1})
        self.assertIn("kept for others by reservation daily.0.0", self.home.job(outsider)["why"])
        self.home.output("releaseres", "daily.0.0", "daily.1.0")
        self.runs(outsider)

    def test_a_job_past_its_walltime_is_cancelled_with_the_reason(self):
        self.schedule("JOBMAXOVERRUN 0\nUSEMACHINESPEED TRUE\nNODECFG[DEFAULT] SPEED=100")  # to act before PBS does
        job = self.server.submit("nodes=1,walltime=200")
        self.until(lambda: "exceeded its wallclock limit" in self.home.log(), "the cancellation")
        self.until(lambda: self.server.job(job).get("job_state", "C") == "C", "the job to end")

    def test_commands_start_suspend_resume_requeue_and_cancel_a_job(self):
        self.schedule()
        self.home.output("schedctl", "-s")
        name = next(iter(self.nodes))
        job = self.server.submit("nodes=1:ppn=2,walltime=600")
        self.assertIn("started on 2 procs", self.home.output("runjob", "-n", name, job))
        self.assertEqual(self.runs(job), {name: 2})
        for flag, state, status in (("-s", "S", "suspended"), ("-r", "R", "running"), ("-R", "Q", "idle")):
            self.home.output("mjobctl", flag, job)
            self.until(lambda: self.server.job(job)["job_state"] == state, f"mjobctl {flag} to work")
            self.reaches(job, status)
        self.home.output("canceljob", job)
        self.until(lambda: self.server.job(job).get("job_state", "C") == "C", "the job to end")

    def test_commands_answer_while_the_server_is_stopped_and_scheduling_resumes(self):
        self.schedule("RMCFG[base] TIMEOUT=3\nCLIENTTIMEOUT 2")
        running = self.server.submit("nodes=1,walltime=600")
        waiting = self.server.submit("nodes=1,walltime=600", hold=True)
        self.runs(running)
        self.reaches(waiting, "held")
        with self.server.stopped():
            end = time.monotonic() + 7  # long enough for a request to time out
            while time.monotonic() < end:
                queue = self.home.run("showq")
                self.assertEqual(queue.returncode, 0, queue.stderr)
                self.assertIn("Active Jobs: 1", queue.stdout)
                time.sleep(0.2)
            self.assertRegex(queue.stderr, r"view of the cluster is \d+ seconds old")
            self.home.output("sethold", "-s", waiting)
            self.assertEqual(self.home.job(waiting)["holds"], ["system"])
        self.runs(self.server.submit("nodes=1,walltime=600"))
        self.assertEqual(self.home.run("showq").stderr, "")
