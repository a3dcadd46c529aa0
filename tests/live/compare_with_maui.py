"""Records what a built Maui decides on this host's TORQUE, for system/test_oracle.py to compare with.

    cd tests; LANAI_MAUI=PREFIX/sbin/maui python3 -m live.compare_with_maui [CASE...]

Each folder of fixtures/oracle is a case. Its maui.cfg is given, and this script writes the rest: the same queue
is submitted afresh, the server is dumped, and Maui runs for one iteration.

It needs root, no running scheduler, and an idle server with a queue `batch` and the nodes node01 to node04, of eight
processors each; the odd ones have the feature `fast` and the even ones `bigmem`. LANAI_LIVE_USERS names four users, of
whom only the first two share a group. The recordings call them, and their groups, by the names in USERS.
"""
import calendar
import collections
import contextlib
import grp
import json
import os
import pwd
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

from live.real_server import RealServer, output, records
from support.harness import FIXTURES, PATIENCE, free_port

USERS = {"alice": "physics", "bob": "physics", "carol": "chem", "dave": "dave"}
CLASSES = {"short": 60, "long": 15}  # with their PBS priorities
JOBS = """
    a1  alice  batch  astro  hi   nodes=1:ppn=4,walltime=7100
    b1  bob    long   astro  -    nodes=2:ppn=4,walltime=28000
    c1  carol  batch  bio    -    nodes=1:ppn=2,mem=6gb,walltime=5300
    d1  dave   short  -      lo   nodes=1,walltime=610
    a2  alice  long   astro  -    nodes=3:ppn=8,walltime=14500
    b2  bob    short  -      hi   nodes=1:ppn=2:fast,walltime=1700
    c2  carol  long   bio    lo   nodes=1:ppn=8:bigmem,walltime=21000
    d2  dave   batch  -      -    nodes=3,walltime=3500
    a3  alice  short  -      -    nodes=1,mem=2gb,walltime=900
    b3  bob    batch  bio    lo   nodes=1:ppn=3,pmem=1gb,walltime=4400
    c3  carol  short  bio    hi   nodes=2:ppn=2,walltime=1300
    d3  dave   long   astro  -    nodes=2:ppn=8:fast,walltime=18000
    a4  alice  batch  -      lo   nodes=1:ppn=6,walltime=9700
    b4  bob    short  astro  -    nodes=1,walltime=100
    c4  carol  batch  -      -    nodes=1:bigmem,mem=20gb,walltime=6200
    d4  dave   short  bio    -    nodes=1:ppn=2,walltime=1100
    a5  alice  short  bio    -    nodes=2,walltime=1500
    b5  bob    batch  -      -    nodes=4:ppn=8,walltime=2500
    c5  carol  long   astro  -    nodes=1,walltime=40000
    d5  dave   batch  -      hi   nodes=1:ppn=5,walltime=8300
    a6  alice  long   -      -    nodes=1:fast,walltime=33000
    b6  bob    long   bio    -    nodes=1:ppn=2,mem=512mb,walltime=12000
    c6  carol  short  -      lo   nodes=1:ppn=3,walltime=350
    d6  dave   batch  astro  lo   nodes=node02:ppn=2,walltime=2900
    a7  alice  batch  astro  -    nodes=1,walltime=2100
"""
LOG_LEVEL = 3  # enough to mark each iteration
JOB_FIELDS = {"Job_Id", "Job_Name", "Job_Owner", "job_state", "queue", "Account_Name", "ctime", "qtime", "etime",
              "Hold_Types", "Rerunable", "Resource_List", "euser", "egroup", "queue_type", "x"}
NODE_FIELDS = {"name", "state", "np", "properties", "ntype", "status", "gpus"}
STATUS_FIELDS = {"opsys", "totmem", "availmem", "physmem", "ncpus", "loadave", "state", "rectime"}


def until(condition, what):
    deadline = time.monotonic() + 3 * PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError(f"gave up waiting for {what}")
        time.sleep(0.2)


def rename(text, names):
    return re.sub(r"\w[\w-]*\w", lambda word: names.get(word[0], word[0]), text)


@contextlib.contextmanager
def prepared_server():
    """Creates the cases' queues, and turns `scheduling` off so that the server does not wake Maui for a second
    iteration."""
    with contextlib.ExitStack() as stack:
        if "scheduling = True" in output("qmgr", "-c", "print server"):
            output("qmgr", "-c", "set server scheduling=false")
            stack.callback(output, "qmgr", "-c", "set server scheduling=true")
        for name, priority in CLASSES.items():
            output("qmgr", "-c", f"create queue {name} queue_type=e,enabled=true,started=true,priority={priority}")
            stack.callback(output, "qmgr", "-c", f"delete queue {name}")
            stack.callback(until, lambda: not output("qstat"), "the server to forget the jobs")
        yield


@contextlib.contextmanager
def queue(accounts):
    """Submits JOBS, and yields the jobs' names by their ids, in Maui's short form. Deletes the jobs afterwards."""
    names = {}
    try:
        for line in JOBS.strip().splitlines():
            name, user, job_class, account, qos, resources = line.split()
            owner = accounts[user]
            job = output("qsub", "-N", name, "-o", "/dev/null", "-e", "/dev/null", "-m", "n", "-q", job_class,
                         "-l", resources, *["-A", account] * (account != "-"), *["-W", "x=QOS:" + qos] * (qos != "-"),
                         input="exec sleep 900", cwd=owner.pw_dir, env={**os.environ, "HOME": owner.pw_dir},
                         user=owner.pw_uid, group=owner.pw_gid, extra_groups=[])
            names[job.partition(".")[0]] = name
        time.sleep(2)  # so that every job has waited
        yield names
    finally:
        subprocess.run(["qdel", *names], capture_output=True)
        until(lambda: all(job["job_state"] == "C" for job in records("qstat", "-x")) and
              all(node["state"] == "free" and not node.get("jobs") for node in records("pbsnodes", "-x")),
              "the jobs to end")


def dump(fields, *command):
    """Returns the command's XML with one record a line, without finished jobs or fields that no scheduler needs."""
    lines = []
    for record in ElementTree.fromstring(output(*command)):
        record[:] = [field for field in record if field.tag in fields]
        for status in record.findall("status"):
            status.text = ",".join(item for item in status.text.split(",") if item.partition("=")[0] in STATUS_FIELDS)
        if record.findtext("job_state") != "C":
            lines.append(ElementTree.tostring(record, encoding="unicode"))
    return "\n".join(["<Data>", *lines, "</Data>\n"])


@contextlib.contextmanager
def one_iteration(program, settings):
    """Runs Maui for one iteration, and yields a function that runs Maui's commands. Maui's clock stands still between
    iterations."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        for name in ("log", "stats", "spool"):
            (home / name).mkdir()
        (home / "maui.cfg").write_text(
            f"SERVERHOST {socket.gethostname()}\nSERVERPORT {free_port()}\nADMIN1 root\nRMPOLLINTERVAL 01:00:00\n"
            f"RMCFG[base] TYPE=PBS\nLOGLEVEL {LOG_LEVEL}\n{settings}")
        environment = {**os.environ, "MAUIHOMEDIR": folder, "TZ": "UTC"}
        log = home / "stderr"
        with open(log, "w") as stream, subprocess.Popen([program], cwd=home, env={**environment, "MAUIDEBUG": "1"},
                                                        stdin=subprocess.DEVNULL, stdout=stream,
                                                        stderr=stream) as process:
            def command(name, *words):
                return output(str(program.parents[1] / "bin" / name), *words, env=environment)

            def text():
                return "".join(path.read_text(errors="replace") for path in (log, *(home / "log").iterdir()))

            try:
                until(lambda: "scheduling complete" in text() or process.poll() is not None, "Maui's iteration")
                yield command
                if text().count("starting iteration") != 1:
                    raise RuntimeError("the server woke Maui for a second iteration; record this case again")
            finally:
                process.kill()


def epoch(date):
    """Parses one of Maui's dates, which have no year, as this year or next, whichever is nearer to now."""
    year = time.gmtime().tm_year
    return min((calendar.timegm(time.strptime(f"{date} {year + step}", "%a %b %d %H:%M:%S %Y")) for step in (0, 1)),
               key=lambda moment: abs(moment - time.time()))


def processors(exec_host):
    """Counts the processors on each node of an exec_host such as `a/0-3,6+b/2`."""
    counts = collections.Counter()
    for host, _, slots in (part.partition("/") for part in exec_host.split("+")):
        for first, _, last in (span.partition("-") for span in slots.split(",")):
            counts[host] += int(last or first) - int(first) + 1
    return dict(sorted(counts.items()))


def answers(command, names):
    """Returns the time of Maui's iteration, and each job's priority, state and nodes."""
    jobs = {}
    for line in command("showq").splitlines():
        words = line.split()
        if heading := re.match("(ACTIVE|IDLE|BLOCKED) JOBS", line):
            state = {"ACTIVE": "started", "IDLE": "idle", "BLOCKED": "blocked"}[heading[1]]
        elif words and (job := words[0].rstrip("*")) in names:
            priority = re.search(r"StartPriority: +(-?\d+)", command("checkjob", job))[1]
            jobs[job] = {"priority": int(priority), "state": state}
    heading, *rows = command("showres", "-n").splitlines()
    for words in map(str.split, rows):
        if words[1:2] == ["Job"] and (job := jobs[words[2]])["state"] != "started":
            job.update(state="reserved", start=epoch(" ".join(words[-4:])))
            job.setdefault("hosts", []).append(words[0])
    for job in records("qstat", "-x"):
        if job["job_state"] == "R":
            jobs[job["Job_Id"].partition(".")[0]]["nodes"] = processors(job["exec_host"])
    return epoch(heading.removeprefix("reservations on ")), {name: jobs[job] for job, name in names.items()}


def record(case, program, accounts, real_names):
    case_names = {real: name for name, real in real_names.items()}
    with queue(accounts) as names:
        files = {"nodes.xml": dump(NODE_FIELDS, "pbsnodes", "-x"), "jobs.xml": dump(JOB_FIELDS, "qstat", "-x", "-t"),
                 "queues.txt": output("qstat", "-Qf") + "\n"}
        with one_iteration(program, rename((case / "maui.cfg").read_text(), real_names)) as command:
            now, jobs = answers(command, names)
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(job)}" for name, job in jobs.items())
    files["maui.json"] = f'{{"now": {now}, "jobs": {{\n{lines}\n}}}}\n'
    for name, text in files.items():
        (case / name).write_text(rename(text, case_names))


def main():
    program = Path(os.environ["LANAI_MAUI"])
    accounts = dict(zip(USERS, map(pwd.getpwnam, os.getenv("LANAI_LIVE_USERS", " ".join(USERS)).split())))
    real_names = {group: grp.getgrgid(accounts[user].pw_gid).gr_name for user, group in USERS.items()}
    real_names.update({user: account.pw_name for user, account in accounts.items()})
    RealServer.require_idle()
    with prepared_server():
        for case in sorted((FIXTURES / "oracle").iterdir()):
            if case.name in sys.argv[1:] or not sys.argv[1:]:
                record(case, program, accounts, real_names)
                print(case.name, flush=True)


if __name__ == "__main__":
    main()
