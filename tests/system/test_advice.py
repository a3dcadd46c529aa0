"""Tests run-time predictions in the daemon, lanai whatif, showstart -l and lanai tune."""
import json
import random
import signal
import subprocess
import time

from support.harness import ROOT, HomeTest
from support.fake_torque_test import FakeTorqueTest

ADAPTIVE = (ROOT / "etc/adaptive.cfg").read_text()


class WithADaemon(FakeTorqueTest):
    def fill(self, config=""):
        self.start(config)
        self.running = self.server.submit("nodes=3:ppn=8,walltime=3600")
        self.reaches(self.running, "running")
        self.wide = self.server.submit("nodes=4:ppn=8,walltime=3600")
        self.reaches(self.wide, "reserved")

    def test_run_times_recorded_without_adaptive_survive_a_crash_and_give_predictions(self):
        self.start()
        job = self.server.submit("nodes=4:ppn=8,walltime=3600")
        self.reaches(job, "running")
        with self.server.lock:
            self.server.vacate(job)
            self.server.change(job, job_state="C", exit_status="0", comp_time=str(int(time.time())))
        self.home.output("wake")
        self.assertIsNone(self.reaches(job, "finished")["expected_run"])
        self.home.stop(signal.SIGKILL)
        self.fill(ADAPTIVE)
        report = self.home.job(self.wide)
        self.assertLess(report["expected_run"], 300)
        self.assertLess(report["expected_start"], report["start"] - 3000)
        for command in ("checkjob", "showstart"):
            self.assertRegex(self.home.output(command, self.wide),
                             r"\nExpected run time: +00:0[1-4]:\d\d\nExpected start in +00:0\d:\d\d on ")
        self.assertIn("Adaptive", self.home.output("diagnose", "-p"))

    def test_whatif_takes_a_file_an_outage_or_maintenance(self):
        self.fill()
        (self.home.path / "limits.cfg").write_text("USERCFG[DEFAULT] MAXPROC=24\n")
        (self.home.path / "new.cfg").write_text("#INCLUDE limits.cfg\n")
        self.assertRegex(self.home.output("whatif", "--config", self.home.path / "new.cfg"),
                         r"\n2 +alice +32 \S+ never")
        self.assertRegex(self.home.output("whatif", "--maintenance", "ALL", "-s", "+1:30:00", "-d", "1:00:00"),
                         r"0 would start sooner and 1 later. The mean shift is \+1:30:\d\d")
        self.assertRegex(self.home.output("whatif", "--down", "node0[1-4]", "-d", 600),
                         r"1 job would be interrupted:\nJOB .*\n1 +alice +\S+ requeued +\d")
        self.assertIn("1 would never start", self.home.output("whatif", "--down", "node04"))
        self.assertIn("job 1 may still be running",
                      self.home.run("whatif", "--maintenance", "ALL", "-s", "+600").stderr)
        self.assertIn("none would start at another time", self.home.output("whatif", "--set", "DEFERCOUNT 2"))
        self.assertEqual((self.home.job(self.wide)["state"], self.home.output("changes")), ("reserved", ""))
        for words, message in (((), "no change is proposed"), (("--set", "DEFERTIME soon"), "not a duration"),
                               (("--config", "missing.cfg"), "missing.cfg"),
                               (("--down", "ALL", "-s", "x"), "'x' is not")):
            self.assertIn(message, self.home.run("whatif", *words).stderr)

    def test_showstart_takes_a_request_and_points_out_what_would_start_sooner(self):
        self.fill()
        self.assertRegex(self.home.output("showstart", "-l", "nodes=1:ppn=8,walltime=4:00:00"),
                         r"requires 8 procs for 4:00:00\nEarliest start in +(1:59|2:00):\d\d (.|\n)*"
                         r"\nWith walltime=(0:59|1:00):00 it would start now.\n")
        self.assertIn("With 1 node it would start now", self.home.output("showstart", "-l", "nodes=2:ppn=8", "-l",
                                                                         "walltime=600", "-q", "batch"))
        for words, message in ((("-l", "nodes=1:ppn=99"), "no nodes could run"), (("-l", "nodes"), "not name=value"),
                               (("-l", "walltime=long"), "not a duration"), (("-l", "nodes=1", "-q", "x"), "class 'x'"),
                               ((), "give a job, or a request")):
            self.assertIn(message, self.home.run("showstart", *words).stderr)
        self.assertEqual(len(self.server.jobs), 2)

    def test_showstart_routes_a_request_and_adds_the_queues_defaults(self):
        self.server.add_queue("entry", queue_type="Route", route_destinations="short")
        self.server.add_queue("short", **{"resources_max.walltime": "01:00:00", "resources_default.walltime": "600"})
        self.start()
        self.assertRegex(self.home.output("showstart", "-l", "nodes=1", "-q", "entry"),
                         r"1 proc for 00:10:00\n(.|\n)*put it in class short.\nThe server would add walltime=600.\n")
        self.assertIn("short allows a walltime of at most 01:00:00",
                      self.home.run("showstart", "-l", "walltime=2:00:00", "-q", "entry").stderr)

    def test_commands_show_a_start_range_once_enough_jobs_have_waited(self):
        self.start()
        for _ in range(2):
            blocker = self.server.submit("nodes=4:ppn=8,walltime=3600")
            self.reaches(blocker, "running")
            jobs = [self.server.submit("nodes=1,walltime=600") for _ in range(128)]
            self.reaches(jobs[-1], "idle")
            shown = [self.home.output(command, jobs[-1]) for command in ("showstart", "checkjob")]
            for batch in [blocker], *(jobs[first:first + 32] for first in range(0, 128, 32)):
                self.reaches(batch[-1], "running")
                self.home.output("canceljob", *batch)
        for text in shown:
            self.assertRegex(text, r"\nStart range: probably by [\w :]+; 9 times in 10 by [\w :]+\n")
        self.assertRegex(self.home.output("status"), r"Start ranges: of 1\d\d jobs that waited, \d+% started by")


def write_log(path, gap_of):
    """Writes an SWF log for 32 processors. Jobs of users 0 to 3 run for minutes and those of users 4 and 5 for hours,
    and all request eight hours. gap_of(number) bounds the seconds before each job's submission."""
    rng, now, lines = random.Random(1), 0, ["; MaxProcs: 32"]
    for number in range(900):
        now += rng.randrange(gap_of(number))
        user, procs = rng.randrange(6), 2 ** rng.randrange(6)
        run = rng.randint(60, 120) * (60 if user > 3 else 1)
        lines.append(f"{number} {now} -1 {run} {procs} -1 -1 {procs} 28800 -1 1 {user} 1 -1 1 -1 -1 -1")
    path.write_text("\n".join(lines) + "\n")


class Tune(HomeTest):
    def tune(self, config, *flags, gap_of=lambda number: 1600):
        (self.home.path / "maui.cfg").write_bytes(config.encode())
        write_log(self.home.path / "log.swf", gap_of)
        result = self.home.run("tune", "--config", "maui.cfg", "--trace", "log.swf", *flags, cwd=self.home.path)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_the_patch_keeps_limits_and_shares_and_gives_the_reported_figures(self):
        kept = "# the site\nUSERCFG[DEFAULT] MAXJOB=9 FSTARGET=20\nFSPOLICY DEDICATEDPS\nFSDEPTH 7\n\n\n\n"
        for config in (f"BACKFILLPOLICY NONE # strict\n{kept}LOGLEVEL 1", kept.replace("\n", "\r\n"), ""):
            report = json.loads(self.tune(config, "--json", "--threads", 1))
            self.assertEqual((report["recommended"], report["fitted_jobs"], report["present"]["jobs"]),
                             (True, 600, 300))
            self.assertLess(report["proposed"]["mean_bounded_slowdown"],
                            0.7 * report["present"]["mean_bounded_slowdown"])
            self.tune(config)
            subprocess.run(["patch", "--binary", "-s", "-p0"], input=report["diff"].encode(), cwd=self.home.path,
                           check=True)
            patched = (self.home.path / "maui.cfg").read_bytes().decode()
            self.assertEqual([line for line in config.splitlines() if line not in patched.splitlines()],
                             ["BACKFILLPOLICY NONE # strict"] * config.startswith("BACK"))
            self.assertEqual(json.loads(self.tune(patched, "--json"))["present"], report["proposed"])

    def test_it_says_who_would_wait_longer(self):
        self.assertRegex(self.tune("", gap_of=lambda number: 2000),
                         r"Who would have waited longer:\n(.|\n)*\n(user +[45]|size +17-32) (.|\n)*\n\+BACKFILL")

    def test_it_refuses_what_would_move_shares(self):
        shares = "FSPOLICY DEDICATEDPS\nFSUSERWEIGHT 10\nUSERCFG[4] FSTARGET=90\nUSERCFG[DEFAULT] FSTARGET=2\n"
        self.assertRegex(self.tune(shares), r"Nothing beats .* the share of user \d would have moved by [\d.]+ points")

    def test_it_fits_on_the_earlier_jobs_alone_and_recommends_only_what_holds_on_the_later(self):
        quiet_later = json.loads(self.tune("", "--json", gap_of=lambda number: 1600 if number < 590 else 10**7))
        self.assertEqual((quiet_later["recommended"], quiet_later["diff"]), (False, ""))
        self.assertIn("BACKFILLPOLICY", quiet_later["changes"])
        self.assertIn("Nothing beats the present configuration: nothing did better on the earlier jobs within",
                      self.tune("", gap_of=lambda number: 10**7 if number < 610 else 1600))
