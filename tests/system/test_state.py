"""Tests that the daemon keeps its state and users' privacy through deleted files, bad reloads, crashes and a full
disk."""
import fcntl
import json
import os
import pwd
import resource
import signal
import stat

from support import dis
from support.api import request
from support.harness import free_port
from support.fake_torque import RELEASE, RUN_ASYNC
from support.fake_torque_test import FakeTorqueTest
from support.web import Receiver, Webhook, fetch


class StateFile(FakeTorqueTest):
    def setUp(self):
        super().setUp()
        self.file = self.home.path / "lanai.db"
        self.job = self.server.submit("nodes=1", hold=True)
        self.start()
        self.home.output("sethold", "-s", self.job)

    def delete(self):
        for file in self.home.path.glob("lanai.db*"):
            file.unlink()

    def test_it_is_private_even_if_an_earlier_release_made_it(self):
        self.home.stop(signal.SIGKILL)
        for file in self.home.path.glob("lanai.db*"):
            file.chmod(0o644)
        self.home.start()
        self.assertEqual({file.name: stat.S_IMODE(file.stat().st_mode) for file in self.home.path.glob("lanai.db*")},
                         dict.fromkeys(("lanai.db", "lanai.db-wal", "lanai.db-shm"), 0o600))

    def test_after_its_deletion_nothing_is_acknowledged_and_a_restart_recovers_the_state(self):
        self.delete()
        self.assertIn("has been deleted or replaced", self.home.run("sethold", "-b", self.job).stderr)
        self.assertIn("the state cannot be saved", self.home.output("status"))
        self.home.stop(signal.SIGKILL)
        self.home.start()
        self.assertEqual(self.home.job(self.job)["holds"], ["system"])

    def test_a_start_without_the_state_file_needs_fresh_state(self):
        self.home.output("history")
        self.home.stop()
        self.delete()
        self.assertIn("is missing, though it has been in use", self.home.run("--foreground", program="lanaid").stderr)
        self.home.start("--fresh-state")
        self.assertEqual(self.home.job(self.job)["holds"], [])

    def test_it_can_lie_outside_the_home(self):
        self.home.stop()
        (self.home.path / "local").mkdir()
        for file in self.home.path.glob("*.db*"):
            file.rename(self.home.path / "local" / file.name)
        (self.home.path / "lanai-state").symlink_to(self.home.path / "local")
        self.home.start()
        self.home.output("backup", self.home.path / "saved")
        self.home.output("restore", self.home.path / "saved")
        self.assertEqual(self.home.job(self.job)["holds"], ["system"])
        self.assertFalse(self.file.exists())

    def test_a_second_restore_at_the_same_time_is_refused_in_plain_words(self):
        self.home.output("backup", self.home.path / "saved")
        folder = os.open(self.home.path, os.O_RDONLY)
        self.addCleanup(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX)
        self.assertIn("another restore is under way", self.home.run("restore", self.home.path / "saved").stderr)


class Reload(FakeTorqueTest):
    def test_reload_reports_its_result_and_is_recorded(self):
        self.start("RMPOLLINTERVAL 7")
        good = (self.home.path / "maui.cfg").read_text()
        for text, complaint in (("", "has no settings"), ("# being written", "has no settings"),
                                (good + "RMPOLLINTERVAL soon", "maui.cfg:4")):
            self.home.configure(text)
            result = self.home.run("reload")
            self.assertEqual(result.returncode, 1)
            self.assertIn(complaint, result.stderr)
            self.assertIn("Problem:      the last reload was refused", self.home.output("status"))
            self.assertIn("00:00:07", self.home.output("showconfig"))
        self.home.configure(good + "CLASSCFG[bacth] MAXJOB=1\nGROUPCFG[phisics] MAXJOB=1")
        warnings = self.home.run("reload").stderr
        self.assertIn("has no queue bacth; is batch meant?", warnings)
        self.assertIn("knows no group phisics", warnings)
        self.home.configure(good)
        self.assertEqual(self.home.output("reload"), "the configuration is reloaded\n")
        self.assertRegex(self.home.output("status"), "Health: +good")
        changes = self.home.output("changes")
        self.assertEqual((changes.count("which is refused"), changes.count("reloaded the configuration")), (3, 2))


class Server(FakeTorqueTest):
    def test_a_version_before_4_2_4_is_refused(self):
        self.server.server["pbs_version"] = "4.2.3"
        self.start()
        self.until(lambda: "Lanai needs TORQUE 4.2.4" in self.home.run("status").stderr, "the refusal")

    def test_a_slow_start_on_torque_4_is_sent_once(self):
        self.server.server["pbs_version"] = "4.2.10"
        self.server.launch = lambda job: self.server.change(job, substate="10", start_count="0")
        job = self.server.submit("nodes=1")
        self.start("RMPOLLINTERVAL 1")
        self.until(lambda: json.loads(self.home.output("status", "--json"))["iterations"] > 7, "the patience to end")
        self.assertEqual(self.home.job(job)["state"], "starting")
        self.assertEqual(len(self.requests(RUN_ASYNC)), 1)

    def test_the_hold_of_a_checkpoint_is_released_even_after_a_crash(self):
        job = self.server.submit("nodes=1")
        self.start()
        self.reaches(job, "running")
        answer = self.server.answer
        self.server.answer = lambda kind, body: dis.refusal(15018, "busy") if kind == RELEASE else answer(kind, body)
        self.home.run("mjobctl", "-C", job)
        self.home.stop(signal.SIGKILL)
        self.assertEqual(self.server.job(job)["Hold_Types"], "s")
        self.server.answer = answer
        self.home.start()
        self.until(lambda: self.server.job(job)["Hold_Types"] == "n", "the release")

    def test_canceljob_all_finishes_and_reports_its_progress(self):
        jobs = [self.server.submit("nodes=1", hold=True, quietly=True) for _ in range(1100)]
        self.start()
        result = self.home.run("canceljob", "ALL")
        self.assertEqual((result.returncode, result.stdout.count("cancelled")), (0, 1100))
        self.assertIn("500 of 1100 jobs done", result.stderr)
        self.assertEqual({self.server.job(job)["job_state"] for job in jobs}, {"C"})


class Privacy(FakeTorqueTest):
    me = pwd.getpwuid(os.getuid()).pw_name

    def serve(self, config=""):
        self.port = free_port()
        self.start(f"ADMIN1 somebody-else\nHTTPLISTEN 127.0.0.1:{self.port}\n{config}")

    def page(self, path):
        return fetch(f"http://127.0.0.1:{self.port}{path}")[2]

    def test_query_other_jobs_false_hides_others_jobs_from_commands_and_the_dashboard(self):
        self.server.server["query_other_jobs"] = "False"
        self.server.server["managers"] = f"{self.me}@head"
        self.server.last_id = 4710
        other, own = self.server.submit("nodes=1", euser="bob"), self.server.submit("nodes=1", euser=self.me)
        self.serve()
        self.reaches(own, "running")
        for command in ("showq", "showres"):
            text = self.home.output(command)
            self.assertEqual(("4711" in text, "4712" in text), (False, True), command)
        self.assertIn("another user's", self.home.run("showstart", other).stderr)
        for path in ("/data/jobs", "/data/timeline"):
            self.assertNotIn("bob", self.page(path))
        self.assertIn("cannot locate", self.page("/data/job?id=4711"))

    def test_the_metrics_show_no_load_of_nodes_while_the_dashboard_is_closed(self):
        self.serve()
        self.home.output("showq")
        self.assertNotIn("lanai_node_load", self.page("/metrics"))
        self.assertIn("lanai_node_slots{", self.page("/metrics"))

    def test_a_users_report_says_that_it_counts_only_their_jobs(self):
        self.serve()
        self.assertIn("own jobs are counted", self.home.run("report", "--by", "group").stderr)

    def test_the_names_that_callers_send_are_kept_only_up_to_a_bound(self):
        self.serve("MAXREQUESTRATE 100000")
        answers = [request(self.home, "GET", f"/v1/outlook?resources=nodes=1:{number}{'f' * 450}")[1]
                   for number in range(600)]
        self.assertIn("0" + "f" * 450, answers[0])
        self.assertIn("[UNKNOWN]", answers[-1])


class ChildProcesses(FakeTorqueTest):
    def test_a_childs_failure_is_seen_though_the_daemon_began_with_sigchld_ignored(self):
        (self.home.path / "tools").mkdir()
        program = self.home.path / "tools" / "tell"
        program.write_text("#!/bin/sh\nexit 3\n")
        program.chmod(0o755)
        self.server.submit("nodes=99")
        self.home.configure(self.server.config + "NOTIFICATIONPROGRAM tell")
        self.home.start(preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        self.until(lambda: "ended with status 3" in self.home.log(), "the failure")


class FullDisk(FakeTorqueTest):
    def test_alerts_are_still_sent_and_none_is_repeated_afterwards(self):
        receiver = Receiver(Webhook, 200)
        self.addCleanup(receiver.close)
        self.start(f"ALERTINTERVAL 1\nRMPOLLINTERVAL 1\nALERTCFG[closed] WHEN=NODECLOSED FOR=0 "
                   f"WEBHOOK=http://{receiver.address}/")
        self.home.output("history")
        resource.prlimit(self.home.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        self.server.nodes["node02"]["state"] = "offline"
        self.until(lambda: receiver.received, "the alert")
        self.assertIn("the history cannot be written", self.home.output("status"))
        resource.prlimit(self.home.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        self.until(lambda: "node02" in self.home.run("alerts").stdout, "the history to have the alert")
        del self.server.nodes["node02"]["state"]
        self.until(lambda: "cleared" in str(receiver.received[-1]), "the clearing")
        self.assertEqual(len(receiver.received), 2)
