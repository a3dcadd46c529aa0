"""Kills the daemon with SIGKILL 200 times while jobs arrive, start and end and users change holds. Checks that nothing
acknowledged is lost, and that no job is started, charged or recorded twice."""
import collections
import contextlib
import http.client
import json
import random
import re
import signal
import sqlite3
import threading
import time

from support import api
from support.busy_server import BusyServer
from support.harness import HomeTest

KILLS = 200


class Kills(HomeTest):
    def setUp(self):
        super().setUp()
        self.server = BusyServer(self.home.path, nodes=4, run_seconds=0.4, kept_seconds=20)
        self.addCleanup(self.server.close)
        self.random = random.Random(1)
        self.jobs = []
        self.expected_holds = {}  # whether each job is held, as the daemon last acknowledged
        self.acknowledged = 0
        self.users_lock = threading.Lock()
        self.done = threading.Event()

    def change_hold(self, job, action):
        self.expected_holds.pop(job, None)
        self.server.held.discard(job)
        with contextlib.suppress(OSError, http.client.HTTPException):
            body = {"action": action, "holds": ["system"], "jobs": [job]}
            status, text = api.request(self.home, "POST", "/v1/holds", body)
            if status == 200 and not json.loads(text)["notices"]:  # a notice means that the start was already sent
                self.acknowledged += 1
                self.expected_holds[job] = action == "set"
                if action == "set":
                    self.server.held.add(job)

    def simulate_users(self):
        while not self.done.wait(0.005):
            with self.users_lock:
                waiting = [job for job in self.jobs[-300:] if self.server.jobs.get(job, {}).get("job_state") == "Q"]
                if len(waiting) < 40:
                    self.jobs.append(self.server.submit(f"nodes=1:ppn={self.random.choice([1, 2, 4])},walltime=600"))
                if waiting:
                    job = self.random.choice(waiting)
                    self.change_hold(job, "release" if self.expected_holds.get(job, True) else "set")

    def holds(self):
        return {job["id"] for job in api.get(self.home, "/v1/jobs?held=1")["jobs"] if "system" in job["holds"]}

    def test_nothing_is_lost_and_nothing_is_done_twice(self):
        self.home.configure(self.server.config + "AMCFG[bank] TYPE=FILE\nFSPOLICY ON\nRMPOLLINTERVAL 1\nDEFERTIME 2\n"
                            "DEFERCOUNT 0\nLOGLEVEL 1")
        self.home.start()
        users = threading.Thread(target=self.simulate_users)
        users.start()
        self.addCleanup(users.join)
        self.addCleanup(self.done.set)
        for _ in range(KILLS):
            time.sleep(random.uniform(0, 0.5))
            self.assertEqual(self.home.stop(signal.SIGKILL), -signal.SIGKILL)
            with self.users_lock:
                self.home.start()
                held = self.holds()
                self.assertEqual({job: job in held for job in self.expected_holds}, self.expected_holds)
        self.done.set()
        users.join()
        for job in self.holds():
            self.change_hold(job, "release")
        self.until(lambda: self.server.finished == len(self.jobs), "all jobs to run")
        self.assertEqual(self.server.violations, [])
        self.until(lambda: len(self.recorded()) == len(self.jobs), "the history")
        self.assertEqual(self.home.stop(), 0)
        self.check_accounting()
        print(f"{KILLS} kills, {len(self.jobs)} jobs, {self.acknowledged} acknowledged changes of holds")
        self.assertGreater(min(len(self.jobs), self.acknowledged), KILLS)

    def charged(self):
        text = "".join(file.read_text() for file in self.home.path.glob("*.log"))
        return collections.Counter(re.findall(r"^WITHDRAWAL.* REQUESTID=(\d+)", text, re.M))

    def count(self, name, query):
        with contextlib.closing(sqlite3.connect(self.home.path / name)) as database:
            return collections.Counter(job.split(".")[0] for job, in database.execute(query))

    def recorded(self):
        return self.count("history.db", "SELECT job FROM runs")

    def check_accounting(self):
        once = collections.Counter(job.split(".")[0] for job in self.jobs)
        lines = [line.split() for file in self.home.path.glob("stats/*") for line in file.read_text().splitlines()]
        self.assertEqual(collections.Counter(line[0] for line in lines if len(line) == 44), once)
        self.assertEqual(self.charged() - once, {})
        # A charge that a kill may have interrupted stays in the outbox. Ten minutes later the daemon checks whether it
        # arrived, and only then sends it again.
        self.assertEqual(once - self.charged() - self.count("lanai.db", "SELECT job FROM outbox WHERE kind = 0"), {})
        self.assertEqual(self.recorded(), once)
        for name in ("lanai.db", "history.db"):
            with contextlib.closing(sqlite3.connect(self.home.path / name)) as database:
                self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
