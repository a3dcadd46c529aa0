"""Tests the daemon's lifecycle: starting, refusing to start, reloading, logging, crashing and stopping. Also tests the
demo."""
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import time
import unittest

from support.harness import ROOT, HomeTest, run
from support.fake_torque_test import FakeTorqueTest


class Lifecycle(FakeTorqueTest):
    def refusal(self, config, *flags):
        self.home.configure(self.server.config + config)
        result = self.home.run(*flags, program="lanaid")
        if result.returncode == 0:
            os.kill(int((self.home.path / "lanai.lock").read_text()), signal.SIGTERM)
        self.assertEqual(result.returncode, 1)
        return result.stderr

    def test_in_the_background_it_is_ready_when_the_command_returns(self):
        self.home.configure(self.server.config)
        self.assertEqual(self.home.run(program="lanaid").returncode, 0)
        try:
            self.assertIn("0 of   32 Processors Active", self.home.output("showq"))
            self.assertIn("already running", self.refusal("", "--test"))
        finally:
            os.kill(int((self.home.path / "maui.pid").read_text()), signal.SIGTERM)
        self.until(lambda: (self.home.path / "maui.pid").read_text() == "")
        self.assertIn("is lanaid running", self.home.run("showq").stderr)

    def test_it_refuses_to_start_with_errors_another_serverhost_or_an_unknown_rm_type(self):
        self.assertIn("maui.cfg:3: error: DEFERCOUNT", self.refusal("DEFERCOUNT many"))
        self.assertIn("but this host is", self.refusal("SERVERHOST some-other-host"))
        self.assertIn("TYPE=WIKI is not applied; there are adapters for PBS", self.refusal("RMCFG[base] TYPE=WIKI"))
        self.assertIn("NORMAL or TEST", self.refusal("SERVERMODE PROFILE"))

    def test_it_refuses_while_maui_runs(self):
        with open(self.home.path / "maui.pid", "w") as pid_file:
            fcntl.lockf(pid_file, fcntl.LOCK_EX)
            self.assertIn(f"Maui is running, as process {os.getpid()}", self.refusal("", "--accept-unapplied"))
        with socket.create_server(("127.0.0.1", 0)) as maui:
            self.assertIn("Maui seems to be running", self.refusal(f"SERVERPORT {maui.getsockname()[1]}"))

    def test_it_refuses_to_drop_a_restriction_unless_told_to(self):
        self.assertIn("maui.cfg:3: AMCFG[bank]", self.refusal("AMCFG[bank] TYPE=QBANK"))
        self.home.start("--accept-unapplied")

    def test_test_mode_runs_beside_maui_and_keeps_to_its_own_files(self):
        job = self.server.submit("nodes=1")
        with open(self.home.path / "maui.pid", "w") as pid_file:
            fcntl.lockf(pid_file, fcntl.LOCK_EX)
            self.start("USERCFG[bob] MAXIJOB=2\nSERVERHOST elsewhere", "--test")
        self.assertIn("TEST mode", self.home.run("sethold", job).stderr)
        self.assertEqual(self.home.stop(), 0)
        self.assertEqual({file.name for file in self.home.path.iterdir()} - {"stderr", "trqauthd"},
                         {"maui.cfg", "maui.pid", "lanai.lock", "lanai-test"})
        self.start()
        self.reaches(job, "running")

    def test_holds_deferrals_and_eligible_time_survive_kill_9(self):
        held = self.server.submit("nodes=1:ppn=99", qtime="1000")
        deferred = self.server.submit("nodes=1:ppn=99")
        paused = self.server.submit("nodes=1", hold=True, qtime="1000")
        self.start()
        self.home.output("sethold", "-u", "-b", held)
        before = [self.home.job(job) for job in (held, deferred, paused)]
        self.home.stop(signal.SIGKILL)
        self.until(lambda: int(time.time()) > before[2]["now"] + 1)
        self.home.start()
        self.assertEqual(self.home.job(held)["holds"], ["batch", "user"])
        self.assertEqual(self.home.job(deferred)["why"], before[1]["why"])
        self.assertEqual(self.home.job(paused)["eligible"], before[2]["eligible"])

    def test_sighup_applies_a_good_file_and_keeps_the_old_one_otherwise(self):
        first, second = self.server.submit("nodes=1", array=2)
        self.start("USERCFG[alice] MAXJOB=1")
        for bad in ("USERCFG[alice] MAXJOB=two", "AMCFG[bank] TYPE=QBANK", "SERVERMODE TEST"):
            self.home.configure(self.server.config + bad)
            self.reload()
            self.assertIn("MAXJOB=1", self.reaches(second, "blocked")["why"])
        self.assertEqual(self.home.log().count("the old configuration is kept"), 3)
        self.home.configure(self.server.config + "RMCFG[base] TIMEOUT=20")
        self.reload()
        self.reaches(second, "running")

    def test_the_log_follows_its_level_and_rolls(self):
        jobs = self.server.submit("nodes=1", array=30)
        self.start("LOGFILE site.log\nLOGLEVEL 1\nLOGFILEMAXSIZE 300\nLOGFILEROLLDEPTH 2")
        self.reaches(jobs[-1], "running")
        logs = sorted((self.home.path / "log").iterdir())
        self.assertEqual([log.name for log in logs], ["site.log", "site.log.1", "site.log.2"])
        self.assertLessEqual(max(log.stat().st_size for log in logs), 300)
        self.assertRegex(logs[1].read_text(), r"^\d\d/\d\d \d\d:\d\d:\d\d INFO: +job 1\[\d+\].head started on node0")
        self.assertNotIn("pass:", self.home.log())

    @unittest.skipUnless(os.getuid() == 0, "acting as another user takes root")
    def test_a_caller_on_the_socket_is_authorized_by_its_unix_user(self):
        own = self.server.submit("nodes=1:ppn=99", euser="nobody")
        other = self.server.submit("nodes=1:ppn=99")
        self.start("ADMIN1 root")
        as_nobody = self.home.as_ordinary_user("lanai")
        for words in (["showq"], ["checkjob", own], ["sethold", "-u", own]):
            self.assertEqual(self.home.run(*words, **as_nobody).returncode, 0, words)
        for words in (["checkjob", other], ["sethold", "-u", other], ["sethold", "-b", own]):
            self.assertIn("not authorized", self.home.run(*words, **as_nobody).stderr, words)


class Demo(HomeTest):
    def test_the_demos_example_jobs_are_in_the_states_that_it_describes(self):
        home = self.home
        for name in ("maui.cfg", "pbsnodes.xml"):
            shutil.copy(ROOT / "etc/demo" / name, home.path)
        with open(home.path / "qstat.xml", "w") as jobs:
            subprocess.run(["awk", "-v", f"now={int(time.time())}", "-f", ROOT / "etc/demo/jobs.awk"],
                           stdout=jobs, check=True)
        home.start(**home.as_ordinary_user("lanaid"))
        self.assertEqual([home.job(job)["reason"] or home.job(job)["state"] for job in "345"],
                         ["reserved", "QOSAccess", "NoResources"])
        home.output("releasehold", "-a", "4")
        self.reaches("4", "running")

    def test_the_shipped_configurations_are_clean(self):
        for file in ("etc/maui.cfg", "etc/adaptive.cfg", "etc/demo/maui.cfg"):
            self.assertEqual(run("check-config", ROOT / file).stdout, "")
