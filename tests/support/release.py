"""Records a release's databases and the output of its commands, which system/test_releases.py checks later ones on.

`python3 -m support.release`, in tests/, records the present release. A recording is never made again. A result in it
that was wrong is corrected by an entry in its corrections.jsonl.
"""
import gzip
import json
import re
import shlex
import shutil
import subprocess
import time

from support import api
from support.clock import Clock
from support.harness import BUILD, FIXTURES, PATIENCE, Home, run

RELEASES = FIXTURES / "releases"
BEGAN = 1_798_192_800  # the databases are written from then until NOW
NOW = BEGAN + 1200
DATABASES = ("lanai.db", "history.db")

CONFIG = """\
RMCFG[base] TYPE=SIM NODEFILE=pbsnodes.xml JOBFILE=qstat.xml
AMCFG[bank] TYPE=FILE
RMPOLLINTERVAL 1:00:00
FSPOLICY DEDICATEDPS
FSWEIGHT 1
FSUSERWEIGHT 10
QOSWEIGHT 1
RESERVATIONDEPTH 2
USERCFG[DEFAULT] FSTARGET=30 MAXJOB=3
USERCFG[alice] QLIST=high
QOSCFG[high] PRIORITY=500
SRCFG[dev] PERIOD=INFINITY HOSTLIST=node04 USERLIST=dave
ALERTCFG[closed] WHEN=NODECLOSED
MUNGESOCKET /nonexistent
"""
NODES = "<Data>\n" + "".join(
    f"<Node><name>node0{number}</name><state>{'offline' if number == 5 else 'free'}</state><np>8</np>"
    f"<properties>{'fast' if number < 3 else 'bigmem'}</properties><status>physmem=33554432kb</status></Node>\n"
    for number in range(1, 6)) + "</Data>\n"
# (user, nodes, walltime, exec_host) of each job. The first two jobs end before NOW.
JOBS = [("bob", "1:ppn=8", 900, "node02/0-7"), ("carol", "1:ppn=4", 1000, "node03/0-3"),
        ("alice", "1:ppn=8:fast", 9000, "node01/0-7"), ("alice", "3:ppn=8", 3600, ""), ("bob", "2:ppn=8", 1800, ""),
        ("carol", "1:ppn=8", 600, ""), ("dave", "1:ppn=64", 600, ""), ("alice", "2:ppn=8", 7200, ""),
        ("bob", "2:ppn=8:fast", 600, "")]
SETUP_COMMANDS = """
schedctl -s
sethold -b 5
sethold -u -s 9
setspri 7 6
setqos high 4
setres -n maint -s +20:00:00 -d 2:00:00 -u carol node0[23]
"""

QUERIES = """
showq; showq -r; showq -i; showq -b; showq -u bob; showq --sum; showq --noheader -o 'id state user'
checkjob 1; checkjob 3; checkjob 4; checkjob 5; checkjob -v 7; checkjob -A 6; checkjob 99
showstart 4; showstart -l nodes=1:ppn=2,walltime=60; showbf -u bob; showbf -S -u bob; showhold; showres; showres -n
checknode node01; showstate; showstats; showstats -u; showstats -n; showconfig
diagnose -j; diagnose -p; diagnose -q; diagnose -n; diagnose -r; diagnose -f; diagnose -u; diagnose -g; diagnose -a
diagnose -c; diagnose -Q; diagnose -t; diagnose -R; diagnose -S
status; changes; history -j 1; history -t admin; report; alerts; whatif --down node02
check-config maui.cfg; plan --config maui.cfg --nodes pbsnodes.xml --jobs qstat.xml; plan --dump pass.dump
simulate --config replay.cfg --trace jobs.swf
"""
REQUESTS = """
/v1/jobs; /v1/counts; /v1/jobs/5?nodes=1; /v1/jobs/99; /v1/estimates/4; /v1/outlook?resources=nodes%3D1&user=bob
/v1/backfill?user=bob&nodes=1; /v1/reservations; /v1/status; /v1/nodes; /v1/job-details; /v1/priorities
/v1/reservations/rules; /v1/credentials?kind=user; /v1/fairshare; /v1/scheduler; /v1/statistics?kind=user; /v1/settings
/v1/scheduler/settings; /v1/scheduler/nodes; /v1/changes; /v1/history?job=2; /v1/usage?by=user; /v1/alerts
"""
CHANGES = [
    "releasehold -a 9", "sethold -u 8", "setspri -r 10 4", "setqos high 8", "releaseres maint.0",
    "setres -n work -s +40:00:00 -d 1:00:00 node03", "changeparam DEFERCOUNT 5", "canceljob 7", "runjob -f 6",
    "mjobctl -s 3", "resetstats", "wake", "backup saved",
    ("/v1/holds", {"action": "set", "holds": ["batch"], "jobs": ["4"]}),
    ("/v1/priorities", {"priority": 3, "relative": False, "jobs": ["5"]}), ("/v1/qos", {"qos": "high", "jobs": ["5"]}),
    ("/v1/reservations", {"nodes": "node02", "name": "api", "start": NOW + 200_000, "end": NOW + 201_000}),
    ("/v1/reservations/release", {"reservations": ["api.0"]}), ("/v1/cancellations", {"jobs": ["9"]}),
    ("/v1/orders", {"action": "cancel", "jobs": ["8"]}), ("/v1/starts", {"job": "5"}),
    ("/v1/settings", {"line": "DEFERCOUNT 6"}), ("/v1/whatif", {"lines": ["BACKFILLPOLICY NONE"]}), ("/v1/wake", {}),
    ("/v1/scheduler", {"action": "resume"})]


def items(text):
    return [item.strip() for item in re.split("[;\n]", text) if item.strip()]


def job_dump(first):
    def record(number, user, nodes, seconds, hosts):
        run = f"<exec_host>{hosts}</exec_host><start_time>{BEGAN - 300}</start_time>" if hosts else ""
        return (f"<Job><Job_Id>{number}.head</Job_Id><Job_Name>run{number}</Job_Name><Job_Owner>{user}@head</Job_Owner>"
                f"<euser>{user}</euser><egroup>staff</egroup><Account_Name>physics</Account_Name><queue>batch</queue>"
                f"<job_state>{'R' if hosts else 'Q'}</job_state><qtime>{BEGAN - 900 + 60 * number}</qtime>{run}"
                f"<Resource_List><nodes>{nodes}</nodes><walltime>{seconds}</walltime></Resource_List></Job>\n")
    records = "".join(record(number, *job) for number, job in enumerate(JOBS, 1) if number >= first)
    return f"<Data>\n{records}</Data>\n"


class FrozenHome(Home):
    """A Home whose wall clock stands still at a time that the test sets."""

    def __init__(self):
        super().__init__()
        self.clock = Clock(self)

    def run(self, *words):
        return subprocess.run([BUILD / "lanai", *words], env=self.environment, cwd=self.path, capture_output=True,
                              text=True, timeout=PATIENCE)

    def begin(self, epoch):
        self.clock.stop_at(epoch)
        self.start()
        self.output("showq")

    def open_release(self, folder):
        for file in folder.iterdir():
            data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
            (self.path / file.name.removesuffix(".gz")).write_bytes(data)
        self.begin(NOW)

    def perform(self, step):
        """Runs one step of a transcript, a command or an API request. Returns its status, and its output as JSON or as
        lines."""
        if "command" in step:
            result = self.run(*shlex.split(step["command"]))
            status, text = result.returncode, result.stdout
        else:
            status, text = api.request(self, step["method"], step["target"], step["body"])
        text = text.replace(str(self.path), "HOME")
        return {"status": status, "answer": json.loads(text) if text.startswith("{") else text.splitlines()}


def public_interface():
    """Returns the public interface: each command's flags, and the maui.cfg parameters that are applied."""
    def flags(*words, **options):
        return sorted(set(",".join(re.findall(r"^  (-\S+)", run(*words, "--help", **options).stdout, re.M)).split(",")))
    commands = re.findall(r"^  ([a-z][\w-]+)", run("--help").stdout, re.M)
    parameters = json.loads(run("parameters", "--json").stdout)["parameters"]
    return {"lanaid": flags(program="lanaid"), **{command: flags(command) for command in commands},
            "maui.cfg": [each["name"] for each in parameters if each["status"] == "applied"]}


def record_databases(folder):
    site = FrozenHome()
    try:
        files = {"maui.cfg": CONFIG, "pbsnodes.xml": NODES, "qstat.xml": job_dump(1)}
        for name, text in files.items():
            (site.path / name).write_text(text)
        site.begin(BEGAN)
        for line in items(SETUP_COMMANDS):
            site.output(*shlex.split(line))
        for epoch in (BEGAN + 700, NOW - 100, NOW):
            site.clock.stop_at(epoch)
            site.output("wake")
            time.sleep(1)
        site.output("dump", folder / "pass.dump")
        site.stop()
        for name in DATABASES:
            (folder / f"{name}.gz").write_bytes(gzip.compress((site.path / name).read_bytes(), mtime=0))
        shutil.copy(FIXTURES / "fuzz/logs/swf", folder / "jobs.swf")
        for name, text in {**files, "qstat.xml": job_dump(3), "replay.cfg": "BACKFILLPOLICY FIRSTFIT\n"}.items():
            (folder / name).write_text(text)
    finally:
        site.close()


def record():
    folder = RELEASES / run("--version").stdout.split()[1]
    folder.mkdir()
    record_databases(folder)
    steps = [{"command": line + flag} for line in items(QUERIES) for flag in ("", " --json")]
    steps += [{"method": "GET", "target": target, "body": None} for target in items(REQUESTS)]
    steps += [{"command": each} if isinstance(each, str) else {"method": "POST", "target": each[0], "body": each[1]}
              for each in CHANGES]
    site = FrozenHome()
    try:
        site.open_release(folder)
        lines = [json.dumps({**step, **site.perform(step)}) + "\n" for step in steps]
    finally:
        site.close()
    (folder / "transcript.jsonl").write_text("".join(lines))
    (folder / "surface.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in public_interface().items()))


if __name__ == "__main__":
    record()
