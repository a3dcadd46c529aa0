"""Tests the daemon with a damaged database, with a full disk and under systemd's watchdog, and tests lanai dump."""
import contextlib
import gzip
import json
import resource
import signal
import socket
import sqlite3

from support.harness import PATIENCE, run
from support.fake_torque_test import FakeTorqueTest


class Database(FakeTorqueTest):
    def setUp(self):
        super().setUp()
        self.file = self.home.path / "lanai.db"
        self.job = self.server.submit("nodes=1", hold=True)
        self.start()
        self.home.output("sethold", "-s", self.job)
        self.home.output("backup", self.home.path / "saved")

    def assert_refused(self, *complaints):
        def contents():
            return {file.name: file.read_bytes() for file in self.home.path.glob("*.db*")
                    if file.stat().st_size and not file.name.endswith("-shm")}
        before = contents()
        result = self.home.run("--foreground", program="lanaid")
        self.assertEqual(result.returncode, 1)
        for complaint in ("lanai.db", *complaints):
            self.assertIn(complaint, result.stderr)
        self.assertEqual(contents(), before)

    def test_damage_anywhere_is_refused_and_a_restore_repairs_it(self):
        self.home.stop()
        whole = self.file.read_bytes()
        for start in range(0, len(whole), 4096):
            with self.subTest(page=start // 4096):
                self.file.write_bytes(whole[:start] + b"\xff" * 200 + whole[start + 200:])
                self.assert_refused("is damaged", "lanai restore")
        for length, complaint in ((len(whole) // 2, "is damaged"), (0, "is empty")):
            self.file.write_bytes(whole[:length])
            self.assert_refused(complaint)
        self.home.output("restore", self.home.path / "saved")
        self.home.start()
        self.assertEqual(self.home.job(self.job)["holds"], ["system"])

    def test_a_newer_format_is_refused_even_after_a_crash(self):
        with contextlib.closing(sqlite3.connect(self.file)) as database:
            database.execute("PRAGMA user_version = 99")
        self.home.stop(signal.SIGKILL)
        self.assertGreater((self.home.path / "lanai.db-wal").stat().st_size, 0)
        self.assert_refused("has format 99, from a later release")

    def test_nothing_is_acknowledged_or_started_until_a_full_disk_has_space_again(self):
        resource.prlimit(self.home.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        waiting = self.server.submit("nodes=1")
        refused = self.home.run("releasehold", "-s", self.job)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("could not be saved, and is not made", refused.stderr)
        self.until(lambda: self.home.job(waiting))
        self.assertIn("nothing is started while the state cannot be saved", self.home.run("showq").stderr)
        self.assertEqual(self.server.job(waiting)["job_state"], "Q")
        resource.prlimit(self.home.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        self.home.output("wake")
        self.reaches(waiting, "running")
        self.assertEqual(self.home.job(self.job)["holds"], ["system"])


class Systemd(FakeTorqueTest):
    def test_it_says_when_it_is_ready_alive_and_stopping_even_while_the_server_hangs(self):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, self.server.stopped():
            systemd.bind(str(self.home.path / "notify"))
            systemd.settimeout(PATIENCE)
            self.home.environment.update(NOTIFY_SOCKET=systemd.getsockname(), WATCHDOG_USEC="200000")
            self.start()
            self.assertEqual([systemd.recv(99) for _ in range(4)], [b"READY=1"] + [b"WATCHDOG=1"] * 3)
            self.home.process.terminate()
            self.assertEqual(next(word for word in iter(lambda: systemd.recv(99), None) if word != b"WATCHDOG=1"),
                             b"STOPPING=1")
            self.assertEqual(self.home.process.wait(PATIENCE), 0)


class Dump(FakeTorqueTest):
    def test_plan_repeats_the_daemons_pass_in_its_time_zone_without_its_files(self):
        self.home.environment["TZ"] = "NZST-12"
        self.server.submit("nodes=2:ppn=8,walltime=7200")
        held, wide, short = (self.server.submit(f"nodes={nodes}:ppn=8,walltime=60") for nodes in (4, 4, 3))
        self.start("SRCFG[night] STARTTIME=1:00:00 ENDTIME=23:00:00 HOSTLIST=node01 USERLIST=bob DEPTH=3")
        self.home.output("sethold", "-s", held)
        self.home.output("setspri", "5", short)
        self.reaches(short, "reserved")
        file = self.home.path / "pass.gz"
        file.write_bytes(gzip.compress(self.home.output("dump").encode()))
        fields = ("id", "state", "start", "nodes", "holds", "why")
        live = [{field: self.home.job(job)[field] for field in fields} for job in (held, short)]
        self.home.stop()
        (self.home.path / "maui.cfg").write_text("RESERVATIONDEPTH 2\n")

        result = run("plan", "--dump", file, "--json")
        self.assertIn("every job is treated as in lanaid", result.stderr)
        jobs = {job["id"]: {field: job[field] for field in fields} for job in json.loads(result.stdout)["jobs"]}
        self.assertEqual([jobs[held], jobs[short]], live)
        self.assertRegex(run("plan", "--dump", file, "--config", self.home.path / "maui.cfg").stderr,
                         rf"job {wide} was \w+ with priority \d+, and is reserved")

    def test_a_dump_file_is_private_and_plan_takes_one_source(self):
        self.start()
        file = self.home.path / "pass.dump"
        self.home.output("dump", file)
        self.assertEqual(file.stat().st_mode & 0o777, 0o600)
        self.assertIn("takes no --nodes", run("plan", "--dump", file, "--nodes", file).stderr)
        self.assertIn("give --config, --nodes and --jobs, or else --dump", run("plan").stderr)
