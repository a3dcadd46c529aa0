"""Tests that third-party programs that parse Maui's output can parse Lanai's. Each test parses as one such program
does."""
import json
import re
import time

from support.harness import run
from support.fake_torque_test import FakeTorqueTest

SITE = """\
SERVERHOST localhost
GROUPCFG[staff] MAXPROC=100 MAXJOB=20,30
GROUPCFG[a_group_whose_name_is_long] MAXJOB=7 PRIORITY=123456789 QLIST=first_of_several:second
USERCFG[alice] MAXJOB=3 MAXNODE=9 MAXPROC=50 QDEF=normal
CLASSCFG[batch] MAXJOBPERUSER=40
RESERVATIONQOSLIST[1] urgent
RESERVATIONDEPTH[1] 2
SRCFG[ops] PERIOD=INFINITY HOSTLIST=node01 CLASSLIST=ops,dteam RESOURCES=PROCS:1
NODECFG[node04] PARTITION=small
"""


class OutputParsers(FakeTorqueTest):
    def setUp(self):
        super().setUp()
        self.running = self.server.submit("nodes=2:ppn=8,walltime=2:00:00", euser="a_user_whose_name_is_long")
        self.wide = self.server.submit("nodes=3:ppn=7,walltime=3:00:00", qtime=str(int(time.time()) - 600))
        self.later = self.server.submit("nodes=2:ppn=8,walltime=9:00:00", qtime=str(int(time.time()) - 300))
        self.server.submit("nodes=1", hold=True)
        self.server.jobs[self.running]["qtime"] = "1000"
        self.start(SITE)
        self.reaches(self.running, "running")

    def lines(self, *words):
        """Runs a command by its Maui name, as those programs do, and returns its lines."""
        result = self.home.run(*words[1:], program=words[0])
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.split("\n")

    def test_nordugrid_arc(self):
        def windows(*flags):
            found = []
            for line in self.lines("showbf", *flags, "-u", "bob"):
                if line.startswith("partition") or "no procs available" in line:
                    break
                if match := re.search(r"(\d+) .*available (?:for +((?:\d+:){2,3}\d+)|with no timelimit)", line):
                    found.append((int(match[1]), match[2] and match[2][:3]))
            return found
        self.assertIn(windows(), ([(15, "1:5"), (8, None)], [(15, "2:0"), (8, None)]))
        self.assertEqual(windows("-f", "nosuch"), [])
        lines = self.lines("showq")
        after_idle = lines[next(place for place, line in enumerate(lines) if line.startswith("IDLE")) + 3:]
        self.assertEqual([line.split()[0] for line in after_idle if re.match(r"\d+ +\w+ +Idle", line)], ["2", "3"])

    def test_the_cream_information_provider(self):
        lines = self.lines("diagnose", "-g", "--host=localhost", "--keyfile=/etc/maui-key")
        heading = next(line.split() for line in lines if {"Name", "Priority", "Limits"} <= set(line.split()))
        rows = [line.split() for line in lines[2:] if line.strip()]
        max_jobs = {row[heading.index("Name")]: re.fullmatch(r"MAXJOB=(?:\d+,)?(\d+)", row[heading.index("Limits")])[1]
                    for row in rows}
        self.assertEqual(max_jobs, {"staff": "30", "a_group_whose_name_is_long": "7"})
        self.assertEqual([row[heading.index("Priority")] for row in rows], ["123456789", "0"])

    def test_lcg_info_dynamic_maui(self):
        text = "\n".join(self.lines("diagnose", "-r", "--host=localhost"))
        first, *rest = re.search(r"^ops\.0\.0.*(\n +.*)+", text, re.MULTILINE)[0].split("\n")
        self.assertRegex(first, r"^ops\.0\.0 .* 1 +1 +1$")
        patterns = (r"Flags: STANDINGRES", r"ACL: .*CLASS==ops\+:==dteam\+", r"CL: +RES==ops",
                    r"Task Resources: PROCS: 1$", r"Attributes \(HostList='node01'", "Source: maui.cfg")
        for line, pattern in zip(rest, patterns, strict=True):
            self.assertRegex(line, "^ +" + pattern)

    def test_active_reserved_processors_are_those_of_running_jobs(self):
        self.assertIn("Active Reserved Processors: 16", self.lines("diagnose", "-r"))

    def test_the_quattor_watchdog(self):
        for mode in ("-S", "-r"):
            self.assertEqual(self.home.run(mode, program="mdiag").returncode, 0)
        self.home.stop()
        for mode in ("-S", "-r"):
            self.assertEqual(self.home.run(mode, program="mdiag").returncode, 1)

    def test_bobmonitor(self):
        lines = self.lines("showq")
        headings = [place for place, line in enumerate(lines) if line.startswith("JOBNAME")]
        sections = []
        for place in headings:
            self.assertEqual(lines[place + 1], "")
            end = next(later for later in range(place + 2, len(lines)) if len(lines[later].split()) < 6)
            sections.append([line.split() for line in lines[place + 2:end]])
        self.assertEqual([[(len(row), int(row[0]), int(row[3])) for row in rows] for rows in sections],
                         [[(9, 1, 16)], [(9, 2, 21), (9, 3, 16)], [(9, 4, 1)]])
        windows = [line.split() for line in self.lines("showbf", "-p", "DEFAULT")[2:] if line]
        windows += [line.split() for line in self.lines("showbf", "-p", "small")[2:] if line]
        self.assertEqual([(len(row), row[0], row[3]) for row in windows], [(5, "7", "for"), (6, "8", "with")])
        self.assertEqual(self.lines("showbf", "-r", "99")[2].split(), ["no", "procs", "available"])
        time.sleep(1)  # in its first second, a reservation begins at 00:00:00
        rows = [line.split() for line in self.lines("showres", "-n")[4:-2]]
        self.assertEqual({len(row) for row in rows}, {11})
        self.assertEqual([(row[0], row[2], row[5][0]) for row in rows if row[1] == "User"],
                         [("node01", "ops.0.0", "-")])

    def test_the_usage_record_generator(self):
        self.server.change(self.running, job_state="C", exit_status="0", Account_Name="a b",
                           comp_time=str(int(time.time()) + 1), **{"resources_used.cput": "00:01:40"})
        self.home.output("wake")
        file = self.home.path / "stats" / time.strftime("%a_%b_%d_%Y", time.gmtime())
        self.until(lambda: file.exists() and "Completed" in file.read_text(), "the statistics")
        (record,) = [line.split() for line in file.read_text().splitlines() if not line.startswith(("#", "VERSION"))]
        self.assertEqual(len(record), 44)
        self.assertEqual([record[number - 1] for number in (1, 4, 7, 8, 9, 22, 26, 30)],
                         ["1", "a_user_whose_name_is_long", "Completed", "[batch:1]", "1000", "16", "[NONE]", "100.00"])
        self.assertEqual(record[10], self.server.job(self.running)["start_time"])
        self.assertLessEqual(int(record[10]), int(record[11]))
        self.assertEqual(sorted(record[37].split(":")), ["node02", "node03"])

    def test_nagios_check_job_slots(self):
        self.server.delete(self.wide)
        self.server.delete(self.later)
        self.reaches(self.later, "finished")
        self.assertEqual([row[6] for row in map(str.split, self.lines("showres")) if row[1:2] == ["Job"]], ["2/16"])

    def test_dynamic_torque(self):
        def reservations():
            return [line.split()[2] for line in self.lines("showres", "-n") if "User" in line and "node04" in line]
        self.lines("setres", "-a", "cloud", "node04")
        self.assertEqual(reservations(), ["cloud.0"])
        self.lines("releaseres", *reservations())
        self.assertEqual(reservations(), [])
        self.assertIn("checking node node04", self.lines("checknode", "node04"))
        self.assertIn("PRIORITY*", self.lines("diagnose", "-p")[2])

    def test_a_sites_qstat_wrapper(self):
        rows = [line.split() for line in self.lines("showq", "-i") if line.strip()][1:-1]
        self.assertEqual([(row[0].rstrip("*"), int(row[1])) for row in rows], [("2", 10), ("3", 5)])
        self.assertRegex("\n".join(self.lines("checkjob", "2")), r"StartPriority: +10\n")
        self.assertRegex("\n".join(self.lines("showconfig")), r"(?m)^RESERVATIONQOSLIST\[1\] +urgent$")

    def test_the_sanity_check_that_cuts_on_single_blanks(self):
        (line,) = [line for line in self.lines("showq") if "Nodes Active" in line]
        self.assertEqual([line.split(" ")[place] for place in (25, 30)], ["2", "4"])

    def test_the_collector_of_user_limits(self):
        self.assertRegex("\n".join(self.lines("mdiag", "-u")), r"\nalice .* normal .*MAXJOB=3 MAXNODE=9 MAXPROC=50\n")
        self.assertRegex("\n".join(self.lines("mdiag", "-c")), r"\nbatch .*MAXJOB\[USER\]=40\n")
        self.assertRegex("\n".join(self.lines("showconfig")), r"\nUSERCFG\[alice\] +MAXJOB=3 MAXNODE=9 MAXPROC=50 ")

    def test_the_script_that_edits_the_file_and_restarts(self):
        self.lines("sethold", "-s", "3")
        before = self.home.job(self.wide)
        self.home.stop()
        self.start(SITE.replace("MAXPROC=50", "MAXPROC=20"))
        self.assertIn("MAXPROC=20", self.home.job(self.wide)["why"])
        self.assertGreaterEqual(self.home.job(self.wide)["eligible"], before["eligible"])
        self.assertEqual(self.home.job(self.later)["holds"], ["system"])

    def test_lanais_own_simulator_reads_the_statistics_and_the_resource_trace(self):
        time.sleep(1.1)
        self.lines("canceljob", "1")
        files = self.until(lambda: list(self.home.path.glob("stats/*")), "the statistics")
        (self.home.path / "nodes").write_text("\n".join(self.lines("schedctl", "-n")))
        (self.home.path / "sim.cfg").write_text(f"SIMRESOURCETRACEFILE {self.home.path}/nodes\n")
        result = run("simulate", "--json", "--config", self.home.path / "sim.cfg", "--trace", files[0])
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(json.loads(result.stdout)["jobs"], 1)
