"""Tests lanai simulate, and SERVERMODE SIMULATION."""
import csv
import gzip
import json
import os
import pty
import shutil
import subprocess
from html.parser import HTMLParser

from support.harness import BUILD, FIXTURES, HomeTest

# On four processors, job 3 fits beside job 1 and ends before job 2 can start.
LOG = """; MaxProcs: 4
; UnixStartTime: 1000000000
1 0 -1 100 3 -1 -1 3 100 -1 1 1 1 -1 1 -1 -1 -1
2 10 -1 100 4 -1 -1 4 200 -1 1 2 1 -1 1 -1 -1 -1
3 20 -1 50 1 -1 -1 1 80 -1 1 2 1 -1 2 -1 -1 -1
4 30 -1 50 9 -1 -1 9 80 -1 1 2 1 -1 2 -1 -1 -1
"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data)


class Simulate(HomeTest):
    def setUp(self):
        super().setUp()
        self.write("easy.cfg", "")
        self.write("fcfs.cfg", "BACKFILLPOLICY NONE\n")
        self.write("log.swf", LOG)

    def write(self, name, text):
        (self.home.path / name).write_text(text)

    def read(self, name):
        return (self.home.path / name).read_text()

    def simulate(self, flags, *more):
        return self.home.run("simulate", *flags.split(), *more, cwd=self.home.path)

    def report(self, flags, *more):
        result = self.simulate(flags + " --json", *more)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return json.loads(result.stdout)

    def failure(self, flags):
        result = self.simulate(flags)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        return result.stderr

    def test_json_and_csv_say_what_became_of_each_job(self):
        (self.home.path / "packed").write_bytes(gzip.compress(LOG.encode()))
        report = self.report("--config easy.cfg --trace packed --csv out.csv")
        expected = {"jobs": 3, "mean_wait": 30, "median_wait": 0, "p99_wait": 90, "max_wait": 90, "procs": 4,
                    "mean_bounded_slowdown": 3.9 / 3, "utilisation": 750 / 800, "dropped": 1,
                    "dropped_by_reason": {"too_wide": 1}}
        self.assertEqual({key: report[key] for key in expected}, expected)
        self.assertEqual([(each["name"], each["jobs"]) for each in report["by_user"]], [("2", 2), ("1", 1)])
        self.assertEqual([each["name"] for each in report["by_size"]], ["1", "3-4"])
        self.assertEqual([each["mean_wait"] for each in report["by_class"]], [45, 0])
        self.assertEqual(self.read("out.csv").splitlines(), [
            "job,submit,start,run,width,wait,walltime,backfilled,user,group,account,class,config",
            "1,0,0,100,3,0,100,0,1,1,,1,easy.cfg", "2,10,100,100,4,90,200,0,2,1,,1,easy.cfg",
            "3,20,20,50,1,0,80,1,2,1,,2,easy.cfg"])

    def test_configurations_stand_side_by_side(self):
        flags = "--config easy.cfg --config fcfs.cfg --trace log.swf"
        self.assertEqual([(run["config"], run["max_wait"]) for run in self.report(flags)["runs"]],
                         [("easy.cfg", 90), ("fcfs.cfg", 180)])
        text = self.simulate(flags).stdout
        self.assertRegex(text, r"\n +easy.cfg +fcfs.cfg\n +Jobs +3 +3\n +Mean wait +00:00:30 +00:01:30\n")
        self.assertRegex(text, r"more processors than the machine has, such as job 4 +1 +1\n")

    def test_the_cluster_can_be_a_processor_pool_identical_nodes_or_a_dump(self):
        def cluster_size(*flags):
            report = self.report("--config easy.cfg --trace log.swf", *flags)
            return report["procs"], report["jobs"]
        self.assertEqual(cluster_size("--procs", "9"), (9, 4))
        self.assertEqual(cluster_size("--nodes", "3x2"), (6, 3))
        self.assertEqual(cluster_size("--nodes", FIXTURES / "maui/sim-resource-trace"), (3, 2))
        self.assertEqual(cluster_size("--nodes", FIXTURES / "torque/pbsnodes-x.xml"), (24, 4))  # only nodes in service
        self.write("log.swf", LOG.replace("; MaxProcs: 4\n", ""))
        self.assertEqual(cluster_size(), (9, 4))

    def test_a_queues_limit_applies(self):
        self.write("queues", "Queue: 1\n    max_running = 1\n")
        flags = ["--config easy.cfg --trace log.swf", "--nodes", FIXTURES / "torque/pbsnodes-x.xml"]
        self.assertEqual(self.report(*flags)["max_wait"], 0)
        self.assertEqual(self.report(*flags, "--queues", "queues")["max_wait"], 90)

    def test_a_user_name_is_escaped_in_html_in_csv_and_on_the_terminal(self):
        user = "=<script>&\x1b[2J,\""
        self.write("pbs", f"12/25/2026 10:00:00;E;1;user={user} qtime=1000 start=1000 end=1060\n")
        result = self.simulate("--config easy.cfg fcfs.cfg --trace pbs --csv out.csv --html out.html")
        shown = user.replace("\x1b", "\\x1b")
        self.assertIn(shown, result.stdout)
        self.assertEqual([row["user"] for row in csv.DictReader(self.read("out.csv").splitlines())], ["'" + shown] * 2)
        page = Page(self.read("out.html"))
        self.assertIn(shown, page.texts)
        self.assertEqual([page.tags.count(tag) for tag in ("svg", "polyline", "script", "link")], [3, 4, 0, 0])
        self.assertFalse(page.attributes & {"src", "href"})

    def test_bad_input_is_named_and_nothing_is_written_over(self):
        self.write("cut.swf", LOG[:-20])
        self.assertIn("cut.swf:6: a record has 18 fields", self.failure("--config easy.cfg --trace cut.swf"))
        self.assertEqual(self.report("--config easy.cfg --trace cut.swf --skip-unreadable")["dropped_by_reason"],
                         {"unreadable": 1})
        self.write("bad.cfg", "\nRMPOLLINTERVAL -1\n")
        for flags, message in {"--config bad.cfg": "bad.cfg:2: error", "--nodes 4": "write 4x16",
                               "--procs 0": "--procs 0", "--csv -": "take a file",
                               "--nodes 2x0": "2x0 is not", "--nodes 2x2 --procs 4": "not both",
                               "--csv ./log.swf": "written over", "--html no/such.html": "cannot write no/such.html",
                               "--trace absent": "cannot read absent", "--queues easy.cfg": "goes only with"}.items():
            self.assertIn(message, self.failure("--config easy.cfg --trace log.swf " + flags))
        self.assertEqual(self.read("log.swf"), LOG)
        self.assertIn("give --trace", self.failure("--config easy.cfg"))
        self.write("idle.cfg", "SYSTEMMAXJOBWALLTIME 1\n")
        self.assertIn("3 would be refused", self.failure("--config idle.cfg --trace log.swf"))

    def test_a_log_that_the_command_line_does_not_name_is_not_written_over(self):
        self.write("named.cfg", "SIMWORKLOADTRACEFILE log.swf\n")
        self.assertIn("written over", self.failure("--config named.cfg --csv log.swf"))
        self.assertIn("written over", self.failure("--config easy.cfg --trace . --html log.swf"))
        self.assertEqual(self.read("log.swf"), LOG)

    def test_what_is_guessed_or_not_read_is_noted(self):
        self.write("log.swf", LOG.replace("; MaxProcs: 4\n", "").replace("1 0 -1", "1 0 7"))
        self.write("one.cfg", "SIMWORKLOADTRACEFILE log.swf\nSIMRESOURCETRACEFILE absent\n")
        self.write("two.cfg", "SIMWORKLOADTRACEFILE other.swf\n")
        report = self.report("--config one.cfg --trace log.swf")
        self.assertRegex("\n".join(report["notes"]), "there is no absent, which SIMRES.*\n.*size is a guess")
        self.assertEqual(report["recorded_mean_wait"], 7)
        self.assertIn("two.cfg names other.swf, which is not read",
                      self.report("--config one.cfg two.cfg --procs 4")["notes"][0])

    def test_a_log_can_come_through_a_pipe(self):
        result = self.home.run("simulate", "--json", "--config", self.home.path / "easy.cfg", "--trace", "-", stdin=LOG)
        self.assertEqual(json.loads(result.stdout)["jobs"], 3)

    def test_progress_shows_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run([BUILD / "lanai", "simulate", "--config", "easy.cfg", "--trace", "log.swf"], cwd=self.home.path,
                       stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        os.write(theirs, b"end")  # so that the read cannot block
        self.assertIn(b"Replaying: 25% (1 of 4 jobs)", os.read(ours, 4096))

    def test_servermode_simulation_replays_mauis_traces_and_starts_no_daemon(self):
        shutil.copy(FIXTURES / "maui/sim-resource-trace", self.home.path / "resource")
        shutil.copy(FIXTURES / "maui/stats-Fri_Dec_25_2026", self.home.path / "jobs")
        self.home.configure("SERVERMODE SIMULATION\nSIMWORKLOADTRACEFILE jobs")
        result = self.home.run(program="lanaid")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("3 nodes with 3 processors", result.stdout)
        self.assertIn("so as to keep 16 jobs queued", result.stdout)
        self.assertEqual(self.home.output("simulate", "--config", self.home.path / "maui.cfg"), result.stdout)
        self.assertFalse((self.home.path / "lanai.db").exists())
        self.home.configure("SERVERMODE SIMULATION\nSIMWORKLOADTRACEFILE jobs\nSIMJOBSUBMISSIONPOLICY NORMAL")
        self.assertNotIn("so as to keep", self.home.run(program="lanaid").stdout)

    def test_a_bad_simulation_line_does_not_stop_a_real_daemon(self):
        self.home.configure("SIMINITIALQUEUEDEPTH -3\nSIMWORKLOADTRACEFILE")
        self.assertEqual(self.home.output("check-config").count("warning"), 2)
        self.assertEqual(self.home.output("check-config").count("SIMINITIALQUEUEDEPTH"), 1)
