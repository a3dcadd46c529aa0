"""Tests input files with other line endings, encodings and stray text, and input beyond the documented size limits."""
import gzip
import os
import re
import shutil
import subprocess

from support.harness import BUILD, FIXTURES, PATIENCE, HomeTest, run

NBSP = "\N{NO-BREAK SPACE}".encode()
HARMLESS = {
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "a byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "no final newline": lambda data: data.rstrip(b"\n"),
    "blank lines around": lambda data: b"\n\n" + data + b"\n\n",
    "trailing blanks": lambda data: data.replace(b"\n", b" \t\n"),
    "non-breaking indents": lambda data: re.sub(rb"(?m)^ *(?=.)", lambda run: NBSP * (len(run[0]) + 1), data),
}
IN_COLUMNS = {"tabs": lambda data: re.sub(rb" +", b"\t", data),
              "non-breaking spaces": lambda data: data.replace(b" ", NBSP)}
PROMPT = {"a prompt above": lambda data: b"[root@head ~]# qstat -f | tee saved\n" + data}
PROMPTS = {"prompts around": lambda data: b"$ qstat\n" + data + b"\n[root@head ~]# \n"}
LOWER_CASE = {"lower case": lambda data: re.sub(rb"(?m)^\w+|\w+=", lambda word: word[0].lower(), data)}
REFUSED = {"UTF-16": lambda data: data.decode("latin-1").encode("utf-16"),
           "UTF-16 or binary": lambda data: data.decode("latin-1").encode("utf-16-be")}

ORACLE = FIXTURES / "oracle/soft-and-hard-limits"
TORQUE = {"--config": ORACLE / "maui.cfg", "--nodes": ORACLE / "nodes.xml", "--jobs": ORACLE / "jobs.xml",
          "--queues": FIXTURES / "torque/qstat-Qf.txt"}
OPENPBS = {"--config": ORACLE / "maui.cfg", "--nodes": FIXTURES / "openpbs/pbsnodes-av.json",
           "--jobs": FIXTURES / "openpbs/qstat-f.json", "--queues": FIXTURES / "openpbs/qstat-Qf.json"}


class Variants(HomeTest):
    def check(self, command, files, flag, harmless, refused=REFUSED):
        clean = files[flag].read_bytes()
        file = self.home.path / files[flag].name

        def result_of(data):
            file.write_bytes(data)
            result = run(*command, *(word for pair in {**files, flag: file}.items() for word in pair))
            without_places = re.sub(r"(?<=cfg:)\d+|.*may have been cut short\n", "", result.stdout)
            return result.returncode, without_places.casefold().strip(), result.stderr
        expected = result_of(clean)[:2]
        self.assertEqual(expected[0], 0)
        for name, change in {**HARMLESS, **harmless}.items():
            with self.subTest(file=file.name, variant=name):
                self.assertEqual(result_of(change(clean))[:2], expected)
        for cause, change in refused.items():
            status, _, complaint = result_of(change(clean))
            self.assertEqual(status, 1)
            self.assertRegex(complaint, f"{file.name}.*{cause}")

    def plan(self, *more):
        self.check(["plan", "--now", "1798195260"], *more)

    def test_configuration(self):
        self.plan(TORQUE, "--config", {**IN_COLUMNS, **LOWER_CASE, **PROMPT}, {**REFUSED, "gunzip": gzip.compress})

    def test_torques_dumps(self):
        for flag in ("--nodes", "--jobs"):
            self.plan(TORQUE, flag, PROMPTS, {**REFUSED, "cut short": lambda data: data[:len(data) // 2]})
        self.plan({**TORQUE, "--jobs": FIXTURES / "torque/qstat-x-t.xml"}, "--queues", {**IN_COLUMNS, **PROMPTS})

    def test_openpbs_dumps(self):
        for flag in ("--nodes", "--jobs", "--queues"):
            self.plan(OPENPBS, flag, PROMPTS, {**REFUSED, "line": lambda data: data[:len(data) // 2]})
        self.plan(OPENPBS, "--jobs", {}, {"is TORQUE's XML": lambda _: TORQUE["--jobs"].read_bytes()})

    def test_logs(self):
        self.home.configure("BACKFILLPOLICY FIRSTFIT")
        for log in ("torque/accounting.log", "maui/stats-Fri_Dec_25_2026", "fuzz/logs/swf"):
            files = {"--config": self.home.path / "maui.cfg", "--trace": FIXTURES / log}
            self.check(["simulate", "--procs", "64"], files, "--trace",
                       {"gzip": gzip.compress, **({} if "accounting" in log else IN_COLUMNS)},
                       {**REFUSED, "1: .* is not a record": PROMPT["a prompt above"]})

    def test_mauis_resource_trace(self):
        self.home.configure("BACKFILLPOLICY FIRSTFIT")
        files = {"--config": self.home.path / "maui.cfg", "--trace": FIXTURES / "maui/stats-Fri_Dec_25_2026",
                 "--nodes": FIXTURES / "maui/sim-resource-trace"}
        self.check(["simulate"], files, "--nodes", {**IN_COLUMNS, **PROMPTS})


class Limits(HomeTest):
    def complaint(self, *words):
        """Runs a command that must fail, and returns its output. The bound on its memory is generous, to allow for
        sanitizers."""
        with open(self.home.path / "said", "w+") as said:
            process = subprocess.Popen(["timeout", str(PATIENCE), BUILD / "lanai", *words], stdout=said, stderr=said,
                                       cwd=self.home.path)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            said.seek(0)
            self.assertEqual(process.returncode, 1)
            self.assertLess(usage.ru_maxrss, 2_000_000)
            return said.read()

    def config_complaint(self, text):
        self.home.configure(text)
        return self.complaint("check-config", "maui.cfg")

    def test_files_that_are_too_large_or_endless(self):
        for name, start in (("huge", b"# text\n"), ("huge.xml", b"<Data><Node>\n"), ("huge.json", b'{"a":\n')):
            (self.home.path / name).write_bytes(start)
            os.truncate(self.home.path / name, 5 << 30)
        self.home.configure("")
        plan = ["plan", "--config", "maui.cfg", "--jobs", TORQUE["--jobs"], "--nodes"]
        self.assertIn("huge is larger than the limit of 16M", self.complaint("check-config", "huge"))
        self.assertIn("is UTF-16 or binary", self.complaint("check-config", "/dev/zero"))
        self.assertIn("a record is longer than", self.complaint(*plan, "huge.xml"))
        self.assertIn("huge is larger than the limit of 4G", self.complaint(*plan, "huge"))
        self.assertIn("is larger than the limit of 4G", self.complaint(*plan, "huge.json", "--server", "huge.json"))
        for words in (["plan", "--dump"], ["simulate", "--config", "maui.cfg", "--trace"]):
            self.assertIn("huge:2: the line is longer than", self.complaint(*words, "huge"))
        (self.home.path / "deep.json").write_text('{"nodes":' + "[" * 1_000_000)
        self.assertIn("nested more than 16 deep", self.complaint(*plan, "deep.json", "--server", "deep.json"))

    def test_configurations(self):
        for text, complaint in (
                ("\nADMIN3 " + "x" * 5_000_000, "maui.cfg:2: error: the line is longer than 4M"),
                ("USERCFG[a]" + " MAXJOB=1" * 300_000 + "\nUSERCFG[b]" + " A=1" * 300_000, "more than 500000 settings"),
                (f"USERCFG[{'x' * 100_000}]" + " A=1" * 10_000, "the configuration is larger than 64M"),
                ("USERCFG[a]" + " word" * 500_000, "more than 10000 problems"),
                ("#INCLUDE /dev/null\n" * 1001, "maui.cfg:1001: error: more than 1000 files are included"),
                ("SRCFG[a] HOSTLIST=" + "(" * 1000 + "a" + ")" * 1000, "is not a valid pattern")):
            with self.subTest(complaint):
                self.assertIn(complaint, self.config_complaint(text))

    def test_a_log_with_times_beyond_the_last_date_is_refused(self):
        self.home.configure("")
        record = "{0} 0 0 {1} 64 -1 -1 64 {1} -1 1 5 4 -1 2 -1 -1 -1\n"
        for start, run_time in ((17_981_905_001, 50), (1_798_190_000, 3_000_000_000)):
            (self.home.path / "log").write_text(
                f"; UnixStartTime: {start}\n" + "".join(record.format(job, run_time) for job in range(1, 6)))
            self.assertIn("would still be waiting after 2169-",
                          self.complaint("simulate", "--config", "maui.cfg", "--procs", "64", "--trace", "log"))

    def test_includes_may_be_32_deep(self):
        for depth in range(1, 34):
            (self.home.path / str(depth)).write_text(f"#INCLUDE {depth + 1}\n" if depth < 33 else "DEFERCOUNT 1\n")
        self.assertIn("32:1: error: files include each other more than 32 deep", self.config_complaint("#INCLUDE 1"))
        self.assertEqual(run("check-config", self.home.path / "1").stdout, "")

    def test_a_request_that_is_too_wide_or_a_costly_pattern_harms_only_itself(self):
        shutil.copy(TORQUE["--nodes"], self.home.path)
        (self.home.path / "jobs.xml").write_text("<Data>" + "".join(
            f"<Job><Job_Id>{job}</Job_Id><Job_Owner>a@head</Job_Owner><euser>a</euser><job_state>Q</job_state>"
            f"<queue>q</queue><qtime>1</qtime><Resource_List><nodes>{nodes}</nodes></Resource_List></Job>"
            for job, nodes in (("1", "99999:ppn=99999"), ("2" * 40, "1"))) + "</Data>")
        self.home.configure("RMCFG[x] TYPE=SIM NODEFILE=nodes.xml JOBFILE=jobs.xml")
        self.home.start("--test")
        self.assertIn("more than 100000000 processors", self.home.job("1")["why"])
        self.assertIn("is too costly", self.home.run("sethold", r"(\d+)+(\d+)+[a-z]").stderr)
        self.assertIn("Chosen to start now", self.home.job("2" * 40)["why"])
