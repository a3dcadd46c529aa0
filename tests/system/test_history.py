"""Tests lanai history, report, backup and restore, and checkjob on a job that has finished."""
import contextlib
import csv
import io
import json
import signal
import sqlite3
import time

from support.fake_torque_test import FakeTorqueTest
from support.web import AS_SHOWN, HOSTILE, on_wire


class HistoryTest(FakeTorqueTest):
    def kinds(self, *flags):
        return [event["kind"] for event in json.loads(self.home.output("history", "--json", *flags))["events"]]

    def run_job(self, **more):
        """Runs a job to its end, removes it from the server, and returns its id."""
        job = self.server.submit("nodes=node01:ppn=2,walltime=600,mem=1gb", **more)
        self.reaches(job, "running")
        with self.server.lock:
            self.server.vacate(job)
            self.server.change(job, job_state="C", exit_status="3",
                               comp_time=str(int(self.server.jobs[job]["start_time"]) + 1),
                               **{"resources_used.cput": "00:00:01", "resources_used.mem": "512mb"})
        time.sleep(1)
        self.home.output("wake")
        self.reaches(job, "finished")
        with self.server.lock:
            del self.server.jobs[job]
        self.home.output("wake")
        return job


class History(HistoryTest):
    def test_events_of_jobs_nodes_reservations_and_commands_are_found_after_a_crash(self):
        self.start()
        job = self.run_job()
        self.server.nodes["node01"].update(state="offline", note="fan failed")
        self.home.output("setres", "-n", "maint", "node01")
        self.until(lambda: "offline" in self.kinds("--node", "node01"), "the node's event")
        self.home.output("releaseres", "maint.0")
        self.home.stop(signal.SIGKILL)
        self.home.start()
        self.until(lambda: "released" in self.kinds("-t", "reservation"), "the reservation's end")
        self.assertEqual(self.kinds("-j", job), ["submitted", "started", "finished"])
        self.assertEqual(sorted(self.kinds("--node", "node01")), ["added", "began", "finished", "offline", "started"])
        self.assertRegex(self.home.output("history", "-t", "admin", "--from", "1h"),
                         r"\nT?\S+ +admin +- +\w+ +command +made reservation maint.0\n.*released reservation maint.0")
        self.assertIn("it was up; its note says: fan failed", self.home.output("history", "-t", "node"))
        self.assertEqual(self.kinds("--to", "2020-01-01"), [])

    def test_checkjob_explains_a_job_that_the_server_has_forgotten(self):
        self.start()
        job = self.run_job()
        self.home.stop()
        self.home.start()
        text = self.home.output("checkjob", job.split(".")[0])
        self.assertIn("State: Completed", text)
        self.assertRegex(text, "Why: It has finished. .* on node01, .* after 00:00:01, with exit status 3. It used "
                               r"00:00:01 of CPU time \(50% of what it had\) and 512M of memory \(it asked for 1G\)")
        self.assertIn("cannot locate job '1.elsewhere'", self.home.run("checkjob", "1.elsewhere").stderr)

    def test_each_run_of_a_job_that_was_started_again_counts(self):
        self.start()
        job, other = self.server.submit("nodes=1,walltime=600", array=2)
        self.reaches(other, "running")
        self.home.output("mjobctl", "-R", job)
        self.until(lambda: self.kinds("-j", job).count("started") == 2, "the second start")
        self.home.stop()
        with self.server.lock:
            self.server.change(other, start_time=str(int(self.server.jobs[other]["start_time"]) + 1), start_count="2")
        time.sleep(1)
        self.home.start()
        self.until(lambda: "requeued" in self.kinds("-j", other), "the requeueing")
        with self.server.lock:
            for each in (job, other):
                self.server.change(each, job_state="C", exit_status="0")
        self.home.output("wake")
        self.until(lambda: self.kinds("-j", "1").count("finished") == 2, "the array's ends")
        self.assertIn("It had been requeued 1 time", self.home.job(other)["why"])

    def test_reports_escape_names(self):
        self.start()
        for name in HOSTILE:
            self.run_job(Job_Name=on_wire(name), Account_Name=on_wire(name))
        rows = list(csv.DictReader(io.StringIO(self.home.output("report", "--by", "account,user", "--csv"))))
        self.assertCountEqual([row["account"] for row in rows], ["'=1+1" if n == "=1+1" else n for n in AS_SHOWN])
        self.assertEqual({(row["user"], row["jobs"], row["failed"], row["proc_seconds"]) for row in rows},
                         {("alice", "1", "1", "2")})
        self.assertEqual([self.home.job(job)["name"] for job in "1234"], AS_SHOWN)
        self.assertRegex(self.home.output("report", "--by", "group"), r"\nstaff +4 +4 +0.00 +100.0 ")

    def test_bad_flags_are_named(self):
        self.start()
        for words, message in ((("history", "--from", "soon"), "'soon' is not a time"),
                               (("history", "--to", "2026-02-30"), "is not a time"),
                               (("history", "-t", "jobs"), "not a type of event"),
                               (("report", "--by", "colour"), "not summed by 'colour'"),
                               (("report", "--from", "2999-01-01"), "after the last"),
                               (("report", "--to", "today"), "YYYY-MM-DD")):
            result = self.home.run(*words)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(message, result.stderr)

    def test_a_history_that_cannot_be_written_stops_no_job_and_loses_no_run(self):
        (self.home.path / "history.db").write_text("not a database, " * 100)
        self.start("", "--fresh-state")
        job = self.run_job()
        self.assertIn("the history cannot be written", self.home.run("status").stderr)
        self.assertIn("the history cannot be read", self.home.run("history").stderr)
        (self.home.path / "history.db").unlink()
        self.until(lambda: "the history is written again" in self.home.log(), "the recovery")
        self.assertEqual(self.kinds("-j", job), ["submitted", "started", "finished"])

    def test_a_history_that_somebody_has_locked_delays_no_start(self):
        self.start()
        self.kinds()
        locker = sqlite3.connect(self.home.path / "history.db")
        self.addCleanup(locker.close)
        locker.execute("BEGIN IMMEDIATE")
        job = self.run_job()
        locker.rollback()
        self.until(lambda: self.kinds("-j", job) == ["submitted", "started", "finished"], "the events")


class Backups(HistoryTest):
    def setUp(self):
        super().setUp()
        self.start()
        self.finished = self.run_job()
        self.held = self.server.submit("nodes=1", hold=True)
        self.home.output("sethold", "-b", self.held)
        self.home.output("setres", "-n", "maint", "node04")
        self.backup = self.home.path / "backups" / "one"
        self.home.output("backup", self.backup)

    def assert_is_restored(self):
        self.assertEqual(self.reaches(self.held, "held")["holds"], ["batch"])
        self.assertIn("maint.0", self.home.output("showres"))
        self.assertEqual(self.kinds("-j", self.finished), ["submitted", "started", "finished"])
        self.assertEqual(json.loads(self.home.output("report", "--json"))["total"]["jobs"], 1)
        self.assertEqual(self.home.output("history", "-t", "admin").count("made reservation"), 1)
        self.assertIn("restored a backup", self.home.output("history", "-t", "admin"))

    def test_a_running_daemon_is_restored_and_its_previous_state_is_kept(self):
        self.home.output("releasehold", "-a", self.held)
        self.home.output("releaseres", "maint.0")
        running = self.server.submit("nodes=1,walltime=600")
        self.reaches(running, "running")
        kept = self.home.output("restore", self.backup).split()[-1]
        self.assert_is_restored()
        self.assertEqual(self.server.job(running)["start_count"], "1")
        self.home.output("restore", kept)
        self.assertEqual(self.home.job(self.held)["holds"], [])

    def test_a_home_whose_files_are_damaged_is_restored_without_a_daemon(self):
        self.home.stop()
        for name in ("lanai.db", "history.db"):
            (self.home.path / name).write_text("damaged " * 999)
        kept = self.home.output("restore", self.backup).split()[-1]
        self.assertEqual((self.home.path / kept / "lanai.db").read_text()[:8], "damaged ")
        self.home.start()
        self.assert_is_restored()

    def test_a_backup_without_a_history_leaves_the_present_history(self):
        (self.backup / "history.db").unlink()
        self.assertIn("the history stays as it is", self.home.run("restore", self.backup).stderr)
        self.assert_is_restored()

    def test_events_not_yet_written_to_the_history_are_restored_too(self):
        with contextlib.closing(sqlite3.connect(self.home.path / "history.db")) as locker:
            locker.execute("BEGIN IMMEDIATE")
            late = self.run_job()
            self.home.output("setres", "-n", "late", "node03")
            self.home.output("backup", self.backup.parent / "two")
            self.home.stop(signal.SIGKILL)
        for file in self.home.path.glob("*.db*"):
            file.unlink()
        self.home.output("restore", self.backup.parent / "two")
        self.home.start()
        self.assertEqual(self.kinds("-j", late), ["submitted", "started", "finished"])
        self.assertIn("made reservation late", self.home.output("history", "-t", "admin"))

    def test_a_bad_backup_changes_nothing_and_a_backup_overwrites_nothing(self):
        self.assertIn("is not empty", self.home.run("backup", self.backup).stderr)
        self.assertIn("not a whole backup", self.home.run("restore", self.backup.parent).stderr)
        self.home.output("releaseres", "maint.0")
        whole = (self.backup / "history.db").read_bytes()
        for damaged in (whole[:len(whole) // 2], b"", whole[:4096] + bytes(len(whole) - 4096)):
            (self.backup / "history.db").write_bytes(damaged)
            self.assertIn("nothing is changed", self.home.run("restore", self.backup).stderr)
        self.assertNotIn("maint.0", self.home.output("showres"))
        self.assertEqual(list(self.home.path.glob("*restor*")), [])
