"""Tests that the daemon imports Maui's checkpoint and fairshare files when it starts in Maui's home directory."""
import time

from support.fake_torque_test import FakeTorqueTest

CONFIG = "FSPOLICY DEDICATEDPS\nFSINTERVAL 24:00:00\nUSERCFG[DEFAULT] FSTARGET=50"


class Migration(FakeTorqueTest):
    def setUp(self):
        super().setUp()
        now = int(time.time())
        self.held, self.first, self.plain = (self.server.submit("nodes=3:ppn=8,walltime=60") for _ in range(3))
        (self.home.path / "stats").mkdir()
        self.files = {self.home.path / name: text for name, text in {
            "maui.ck": f"""\
JOB 1 {now + 1} <job EEWDuration="0" Hold="4" SuspendDuration="0" SysPrio="0"></job>
JOB 2 {now + 1} <job EEWDuration="0" Hold="0" SuspendDuration="0" SysPrio="10"></job>
RESERVATION maint.0 {now} <res ACL="RES=%=maint=;" HostExp="node01" MaxTasks="0" NodeCount="1" Resources="PROCS=[ALL]" \
endtime="{now + 9000}" flags="32" starttime="{now - 5}"></res>
""", f"stats/FS.{now - now % 86400}": "user bob 9000000\nuser carol 3000000\nsched x 12000000\n"}.items()}
        for path, text in self.files.items():
            path.write_text(text)

    def test_the_first_start_imports_everything_logs_it_and_changes_no_file(self):
        self.start(CONFIG)
        self.assertNotIn("node01", self.reaches(self.first, "running")["nodes"])
        self.assertEqual(self.home.job(self.held)["holds"], ["system"])
        self.assertRegex(self.home.output("diagnose", "-f", "user"), r"bob\* +7[45]\.\d\d +50.00")
        self.assertIn("1 hold, 1 priority, 1 reservation and 1 fairshare window", self.home.log())
        self.assertRegex(self.home.output("changes", "-u", "import"),
                         r"job 1.head: took the system hold(.|\n)*reservation maint.0: took it")
        self.home.output("releasehold", self.held)
        self.home.output("releaseres", "maint")
        self.home.stop()
        self.home.start()
        self.assertEqual((self.home.job(self.held)["holds"], "maint" in self.home.output("showres")), ([], False))
        self.assertEqual({path: path.read_text() for path in self.files}, self.files)

    def test_test_mode_imports_into_its_own_folder_and_a_real_start_imports_again(self):
        self.start(CONFIG, "--test")
        self.assertEqual(self.home.job(self.held)["holds"], ["system"])
        self.home.output("releasehold", self.held)
        self.home.stop()
        self.assertFalse((self.home.path / "lanai.db").exists())
        self.home.start()
        self.assertEqual(self.home.job(self.held)["holds"], ["system"])

    def test_the_import_is_repeated_if_the_server_never_answered_the_first_time(self):
        with self.server.stopped():
            self.start(CONFIG)
            self.home.stop()
        self.home.start()
        self.reaches(self.first, "running")
        self.assertEqual(self.home.job(self.held)["holds"], ["system"])

    def test_a_damaged_checkpoint_must_be_accepted_but_only_once(self):
        checkpoint = self.home.path / "maui.ck"
        checkpoint.write_text(checkpoint.read_text()[:-60])
        self.home.configure(self.server.config)
        result = self.home.run("--foreground", program="lanaid")
        self.assertEqual((result.returncode, (self.home.path / "maui.pid").read_text()), (1, ""))
        self.assertIn("maui.ck:3: the file is cut short", result.stderr)
        self.home.start("--accept-unapplied")
        self.assertEqual(self.home.job(self.held)["holds"], ["system"])
        self.home.stop()
        self.home.start()
