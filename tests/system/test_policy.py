"""Tests reservations, priorities, usage accounting, enforcement and the site's notification programs, through the real
daemon and commands."""
import json
import signal
import sqlite3
import time
from contextlib import closing

from support.fake_torque import DELETE, HOLD, RELEASE
from support.fake_torque_test import FakeTorqueTest


class Policy(FakeTorqueTest):
    def failure(self, *words):
        result = self.home.run(*words)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        return result.stderr

    def program(self, name, body):
        (self.home.path / "tools").mkdir(exist_ok=True)
        (self.home.path / "tools" / name).write_text(f"#!/bin/sh\ncd '{self.home.path}'\n{body}\n")
        (self.home.path / "tools" / name).chmod(0o755)

    def lines_of(self, name):
        path = self.home.path / name
        return path.read_text().splitlines() if path.exists() else []

    def test_a_reservation_is_shown_as_maui_does_and_outlives_a_crash(self):
        self.start()
        self.assertEqual(self.home.output("setres", "-n", "maint", "-s", "08:00_1/2/45", "-d", "2:00:00", "node0[12]"),
                         "reservation created\n\n\nreservation 'maint.0' created on 2 nodes (16 tasks)\n"
                         "node01:1\nnode02:1\n\n\n")
        self.home.output("setres", "-u", "bob", "ALL")
        self.home.stop(signal.SIGKILL)
        job = self.server.submit("nodes=1,walltime=60")
        self.home.start()
        self.assertIn("kept for others by reservation bob.0 (setres by ", self.reaches(job, "idle")["why"])
        listing = self.home.output("showres", "-v")
        self.assertRegex(listing, r"\nmaint.0 {13}User - [\d:]+ [\d:]+     2:00:00    2/16   Mon Jan  2 08:00:00 2045\n"
                                  r"bob.0 {15}User - +-?00:00:\d\d    INFINITY    INFINITY    4/32   ")
        self.assertIn("\n2 reservations located\n32 processors idle", listing)
        self.assertRegex(self.home.output("showres", "-n", "maint"),
                         r"\n {14}node02       User {12}maint.0        N/A    1 .*\n2 nodes reserved\n$")
        self.assertEqual(self.home.output("releaseres", "bob.0"), "\n\nreleased User reservation 'bob.0'\n\n\n")
        self.reaches(job, "running")
        kinds = [each["kind"] for each in json.loads(self.home.output("showres", "--json"))["reservations"]]
        self.assertEqual(kinds, ["job", "administrative"])
        self.assertIn("job 1 may still be on its nodes", self.home.run("setres", "ALL").stderr)

    def test_what_cannot_be_reserved_or_released_changes_nothing(self):
        self.start("SRCFG[ever] PERIOD=INFINITY HOSTLIST=node04")
        for words, message in {"setres -s tomorrow ALL": "invalid timeframe", "setres -d 1h ALL": "'1h' is not",
                               "setres nosuch": "no matches", "setres TASKS==9": "room for 4 tasks, not 9",
                               "setres -x FORCE ALL": "not applied", "setres -r CPUS=1 ALL": "'CPUS=1' is not",
                               "setres -n a,b ALL": "cannot be a reservation's name", "setres node[": "node[",
                               "releaseres nosuch.0": "cannot locate", "releaseres ever.0.0": "SRCFG"}.items():
            self.assertIn(message, self.failure(*words.split()))
        self.assertIn("\n1 reservation located", self.home.output("showres"))

    def test_setspri_changes_a_priority(self):
        self.start("ENABLENEGJOBPRIORITY TRUE\nQUEUETIMEWEIGHT 0")
        job = self.server.submit("nodes=1,walltime=60", hold=True)
        for words, priority in ((["10"], 1_000_000_010), (["-r", "-500"], -500), (["0"], 0)):
            self.assertEqual(self.home.output("setspri", *words, job), "\njob system priority adjusted\n")
            self.assertEqual(self.home.job(job)["priority"], priority)
        self.assertIn("range 0 - 1000", self.failure("setspri", "5000", job))

    def test_a_job_that_ended_while_the_daemon_was_down_is_charged_from_the_servers_log(self):
        self.start(f"FSPOLICY DEDICATEDPS\nRMCFG[base] ACCOUNTINGDIR={self.home.path}")
        job = self.server.submit("nodes=1:ppn=4,walltime=600")
        self.reaches(job, "running")
        self.home.stop(signal.SIGKILL)
        time.sleep(2)
        started, ended = int(self.server.job(job)["start_time"]), int(time.time())
        self.server.delete(job)
        del self.server.jobs[job]
        (self.home.path / time.strftime("%Y%m%d")).write_text(
            f"garbled\n01/01/2000 00:00:00;E;{job};user=alice queue=batch start={started} end={ended}\n")
        time.sleep(1)
        self.home.start()
        self.home.output("showq")
        with closing(sqlite3.connect(self.home.path / "lanai.db")) as database:
            (used,) = database.execute("SELECT sum(amount) FROM usage WHERE name = 'alice'").fetchone()
        self.assertEqual(used, 4 * (ended - started))

    def test_used_walltime_is_updated_even_if_the_jobs_mtime_does_not_change(self):
        long_ago = str(int(time.time()) - 9000)
        job = self.server.submit("nodes=1,walltime=60", job_state="R", substate="42", exec_host="node01/0",
                                 start_time=long_ago, mtime=long_ago, **{"resources_used.walltime": "00:00:30"})
        self.server.submit("nodes=1", hold=True)  # a later change, so the first job is not fetched again
        self.start()
        self.reaches(job, "running")
        self.server.jobs[job]["resources_used.walltime"] = "02:30:00"
        self.home.output("wake")
        self.assertIn("exceeded its wallclock limit", self.reaches(job, "finished")["why"])

    def test_the_sites_programs_get_literal_arguments_and_a_deadline(self):
        self.program("notify", 'printf "%s\\n" "$#" "$1" >> notices; sleep 600')
        self.program("feedback", 'printf "%s\\n" "$@" >> feedback')
        self.start("NOTIFICATIONPROGRAM notify\nFEEDBACKPROGRAM feedback\nPROGRAMTIMEOUT 1\n"
                   "RESOURCELIMITPOLICY MEM:ALWAYS:CANCEL")
        self.server.submit("nodes=1:$(touch${IFS}owned),walltime=60")
        greedy = self.server.submit("nodes=1:ppn=2,mem=1gb,walltime=60")
        self.reaches(greedy, "running")
        self.server.change(greedy, **{"resources_used.mem": "2gb"})
        self.home.output("wake")
        self.until(lambda: len(self.lines_of("feedback")) == 16, "the feedback")
        fields = self.lines_of("feedback")
        self.assertEqual(fields[:5] + fields[9:12] + fields[15:],
                         ["2", "alice", "[NONE]", "Removed", "DEFAULT", "60", "2", "1024", "2048"])
        self.assertRegex("|".join(self.lines_of("notices")),
                         r"^1\|JOBDEFER:  job '1'.*\$\(touch\$\{IFS\}owned\)\|1\|JOBRESVIOLATION:  job '2' is cancel")
        self.assertFalse((self.home.path / "owned").exists())
        self.until(lambda: "notify was killed" in self.home.log(), "the deadline")
        self.assertIn("using 2G of memory where it asked for 1G", self.requests(DELETE)[0][-1])

    def test_a_checkpoint_is_a_hold_and_its_release(self):
        self.start("PREEMPTPOLICY CHECKPOINT\nUSERCFG[alice] JOBFLAGS=PREEMPTEE\nUSERCFG[bob] JOBFLAGS=PREEMPTOR")
        victim = self.server.submit("procs=32,walltime=600")
        self.reaches(victim, "running")
        self.server.submit("nodes=1,walltime=60", euser="bob")
        self.until(lambda: self.requests(RELEASE), "the release")
        self.assertEqual(self.requests(HOLD) + self.requests(RELEASE), [(2, 2, victim, {"Hold_Types": "s"})] * 2)

    def test_test_mode_touches_no_job_and_runs_no_program(self):
        self.program("notify", "echo ran >> notices")
        job = self.server.submit("nodes=1,walltime=1", job_state="R", exec_host="node01/0", start_time="1000000000",
                                 **{"resources_used.walltime": "01:00:00"})
        self.server.submit("nodes=1:nosuch,walltime=60")
        self.start("NOTIFICATIONPROGRAM notify", "--test")
        self.assertIn("wallclock limit", self.reaches(job, "running")["why"])
        self.home.stop()
        self.assertEqual((self.requests(DELETE), self.lines_of("notices")), ([], []))
