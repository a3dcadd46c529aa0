"""Tests lanai perfmon, lanai querylog, and the rejection of queries beyond the configured limits."""
import concurrent.futures
import json
import os
import pwd
import socket
import subprocess
import time

from support.harness import BUILD
from support.fake_torque_test import FakeTorqueTest
from support.web import Receiver, Webhook

ME = pwd.getpwuid(os.getuid()).pw_name


class Perfmon(FakeTorqueTest):
    def totals(self):
        return {row["name"]: row["total"] for row in json.loads(self.home.output("perfmon", "view", "--json"))["rows"]}

    def test_it_counts_what_happens_between_start_and_stop(self):
        self.start()
        self.assertIn("has not run", self.home.run("perfmon", "view").stderr)
        self.home.output("perfmon", "start", 1)
        jobs = [self.server.submit(f"nodes={nodes}:ppn=8,walltime={walltime}", quietly=True)
                for nodes, walltime in ((3, 600), (4, 600), (1, 60))]
        self.home.output("wake")
        self.until(lambda: self.totals()["submissions"] == 3 and self.totals()["starts"] == 2, "the starts")
        for words in (["showq"], ["showq", "--sum"], ["checkjob", jobs[0]], ["checknode", "node01"]):
            self.home.output(*words)
        self.home.output("perfmon", "stop")
        self.home.output("showq")
        totals = self.totals()
        self.assertEqual([totals[name] for name in ("queue_queries", "job_queries", "node_queries", "backfills")],
                         [2, 1, 1, 1])
        self.assertTrue(all(totals[name] > 0 for name in ("requests", "pass", "manager", "response")))
        self.assertRegex(self.home.output("perfmon", "view"), r"is stopped(.|\n)*\nstarts( +[\d.]+){4} +2\n")

    def test_a_parameter_starts_it(self):
        self.start("PERFMONPERIOD 30")
        self.assertIn("is running", self.home.output("perfmon", "view"))
        self.assertIn("from a second", self.home.run("perfmon", "start", 0).stderr)


class QueryLog(FakeTorqueTest):
    def top(self, *flags):
        return json.loads(self.home.output("querylog", "top", "--json", *flags))

    def test_it_names_the_script_that_sends_the_most_queries(self):
        self.start()
        script = self.home.path / "poll.sh"
        script.write_text(f"for i in 1 2 3 4 5 6 7; do {BUILD}/showq --sum -u bob; done; true\n")
        self.assertIn("log/queries.log, for 00:05:00", self.home.output("querylog", "start", "-d", 5))
        subprocess.run(["sh", script, "a secret"], env=self.home.environment, check=True, capture_output=True)
        self.home.output("showconfig")
        self.home.output("querylog", "stop")
        self.home.output("showq")
        first = self.top("--by", "script")["ranks"][0]
        self.assertEqual([first[name] for name in ("script", "command", "user", "host", "requests")],
                         [f"sh {script}", "showq", ME, "localhost", 7])
        self.assertEqual(self.top("--by", "size")["ranks"][0]["command"], "showconfig")
        self.assertEqual([len(self.top("--by", key)["ranks"]) for key in ("user", "host", "command")], [1, 1, 3])
        self.assertRegex(self.home.output("querylog", "top"), rf"\n +9 +0 .* {ME} +localhost +showq +sh {script}\n")
        line = json.loads((self.home.path / "log/queries.log").read_text().splitlines()[1])
        self.assertEqual((line["options"], line["request"]), ("--sum -u bob", "GET /v1/counts?user=bob"))

    def test_it_writes_to_no_file_but_a_query_log(self):
        self.start()
        (self.home.path / "log/link").symlink_to(self.home.path / "new")
        for name in ("maui.log", self.home.path / "maui.cfg", "link", ".."):
            self.assertRegex(self.home.run("querylog", "start", "-f", name).stderr, "not a query log|cannot open")
        for _ in range(2):
            self.home.output("querylog", "start", "-f", self.home.path / "mine")
            self.home.output("showq")
        self.assertIn(("showq", 2), [(rank["command"], rank["requests"]) for rank in self.top("--by", "size")["ranks"]])


class QueryLimits(FakeTorqueTest):
    def ask(self, target):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.home.path / "lanai.sock"))
            connection.sendall(f"GET {target} HTTP/1.0\r\n\r\n".encode())
            return connection.makefile().read()

    def flood(self, policy):
        """Sends 12 queries at once, and returns the replies. A query about an unknown job waits for a poll, so the
        queries pile up while the server hangs."""
        self.start(f"MAXCONCURRENTQUERY 2\n{policy}")
        self.home.output("showq")
        with self.server.stopped(), concurrent.futures.ThreadPoolExecutor(12) as pool:
            return list(pool.map(self.ask, ["/v1/estimates/99"] * 12))

    def test_queries_beyond_the_limit_get_429_and_retry_after(self):
        answers = self.flood("ADMIN1 somebody\nADMIN3 ALL")
        refused = [answer for answer in answers if " 429 " in answer]
        self.assertTrue(0 < len(refused) <= 10, answers)
        self.assertRegex(refused[0], "(?s)Retry-After: 1\n.*MAXCONCURRENTQUERY is 2")
        self.home.output("showq")

    def test_an_administrator_always_gets_through(self):
        answers = self.flood(f"ADMIN1 somebody\nADMIN3 {ME}\nMAXREQUESTRATE 1")
        self.assertEqual({answer.split()[1] for answer in answers}, {"404"})

    def test_commands_respect_retry_after(self):
        asked = []

        class Busy(Webhook):
            def do_GET(self):
                asked.append(time.monotonic())
                self.send_response_only(200 if self.path == "/v1/realm" else 429)
                self.send_header("Retry-After", "2" if len(asked) == 2 else "999")
                self.end_headers()
                self.wfile.write(b'{"error": "busy", "realm": "x"}')

        daemon = Receiver(Busy, 429)
        self.addCleanup(daemon.close)
        self.home.configure(f"MUNGESOCKET {self.home.path}/none")
        result = self.home.run("showq", "--host", "127.0.0.1", "--port", daemon.server_address[1])
        self.assertEqual((result.returncode, len(asked)), (1, 3), result.stderr)
        self.assertGreaterEqual(asked[2] - asked[1], 2)
