"""Runs a command with a private Grid Engine cluster, built from Debian's packages. It needs root.

    python3 -m support.private_grid_engine COMMAND...

The master and each of the nodes have a network namespace, and every process ends with the command.
"""
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS = Path("/usr/lib/gridengine")
SHARED = Path("/usr/share/gridengine")
JSV = Path(__file__).resolve().parents[2] / "contrib" / "gridengine-jsv"
HOSTS = {"head": "10.77.0.1", "node1": "10.77.0.11", "node2": "10.77.0.12"}
NODES = list(HOSTS)[1:]
USER, UID = "alice", 61001


def is_installed():
    return all((PROGRAMS / name).exists() for name in ("sge_qmaster", "sge_execd", "qconf"))


def sh(line, *words):
    subprocess.run([*line.split(), *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def changed(text, **values):
    """Returns one of Grid Engine's files of names and values, with the given values replaced."""
    lines = [line.partition(" ") for line in text.replace("\\\n", "").replace("\t", " ").splitlines()]
    return "".join(f"{name} {values.get(name, value.strip())}\n" for name, _, value in lines if name)


def qconf(*words):
    result = subprocess.run(["qconf", *words], capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"qconf {words[0]} failed: {result.stdout}{result.stderr}")
    return result.stdout


def await_answer(command, is_ready, what):
    """Repeats a command until is_ready(result) is true, as Grid Engine's daemons detach before they listen."""
    deadline = time.monotonic() + 120
    while (result := subprocess.run(command, capture_output=True, text=True)).returncode != 0 or not is_ready(result):
        if time.monotonic() > deadline:
            sys.exit(f"Grid Engine's {what} did not come up: {result.stdout}{result.stderr}")
        time.sleep(0.2)


def overlay(root, file, text):
    (root / Path(file).name).write_text(text)
    sh("mount --bind", root / Path(file).name, file)


def make_network(root):
    overlay(root, "/etc/hosts", "127.0.0.1 localhost\n" + "".join(f"{ip} {name}\n" for name, ip in HOSTS.items()))
    overlay(root, "/etc/passwd", Path("/etc/passwd").read_text() + f"{USER}:x:{UID}:{UID}::{root}/home:/bin/sh\n")
    overlay(root, "/etc/group", Path("/etc/group").read_text() + f"{USER}:x:{UID}:\n")
    (root / "home").mkdir()
    os.chown(root / "home", UID, UID)
    sh("mount -t tmpfs none /run")
    for line in ("hostname head", "ip link set lo up", "ip link add switch type bridge",
                 f"ip address add {HOSTS['head']}/24 dev switch", "ip link set switch up"):
        sh(line)
    for node in NODES:
        for line in (f"netns add {node}", f"link add {node} type veth peer name eth0 netns {node}",
                     f"link set {node} master switch up", f"-n {node} address add {HOSTS[node]}/24 dev eth0",
                     f"-n {node} link set eth0 up", f"-n {node} link set lo up"):
            sh("ip " + line)


def start_master(root):
    common = root / "default" / "common"
    for folder in (common, root / "qmaster" / "job_scripts", root / "spool", root / "nodes"):
        folder.mkdir(parents=True)
    for name in ("bin", "lib", "util", "utilbin"):
        (root / name).symlink_to(Path("/var/lib/gridengine") / name)
    (common / "act_qmaster").write_text("head\n")
    (common / "bootstrap").write_text(changed((SHARED / "default-bootstrap").read_text(), admin_user="none",
                                              spooling_params=root / "spool", qmaster_spool_dir=root / "qmaster"))
    (root / "global").write_text(changed(
        (SHARED / "default-configuration").read_text(), execd_spool_dir=root / "nodes", mailer="/bin/true",
        load_report_time="00:00:02", reporting_params="accounting=true accounting_flush_time=00:00:00",
        jsv_url=shutil.copy(JSV, root)))
    sh(f"{PROGRAMS}/spoolinit berkeleydb libspoolb {root}/spool init")
    for what in (f"configuration {root}/global", f"complexes {SHARED}/util/resources/centry",
                 f"usersets {SHARED}/util/resources/usersets", "managers root"):
        sh(f"{PROGRAMS}/spooldefaults {what}")
    sh("/usr/sbin/sge_qmaster")
    await_answer(["qconf", "-ssconf"], lambda result: "algorithm" in result.stdout, "master")
    await_answer(["qconf", "-secl"], lambda result: "scheduler" in result.stdout, "scheduler")


def configure(root):
    def load(flag, text):
        (root / "object").write_text(text)
        qconf(flag, root / "object")

    # Make Grid Engine's own scheduler as eager as possible, so that any job that Lanai fails to hold back starts.
    load("-Msconf", changed(qconf("-ssconf"), schedule_interval="0:0:2", flush_submit_sec=1, flush_finish_sec=1,
                            job_load_adjustments="NONE"))
    load("-Mc", qconf("-sc").replace("h_vmem ", "#") + "h_vmem h_vmem MEMORY <= YES YES 256M 0\n"
         "gpu gpu INT <= YES YES 0 0\nlic lic INT <= YES JOB 0 0\nfast fast BOOL == YES NO 0 0\n"
         "lanai_pass lanai_pass INT == YES NO 0 0\nlanai_slots lanai_slots INT <= YES YES 0 0\n")
    for name, rule in (("smp", "$pe_slots"), ("mpi", "$fill_up"), ("spread", "$round_robin"), ("pairs", 2)):
        load("-Ap", changed((SHARED / "util/resources/pe/smp").read_text(), pe_name=name, allocation_rule=rule))
    qconf("-as", "head")
    for node, values in zip(NODES, ("slots=4,h_vmem=8G,gpu=1,fast=true", "slots=4,h_vmem=8G")):
        qconf("-ah", node)
        load("-Ae", changed(qconf("-se", "global"), hostname=node, complex_values=values)
             .replace("load_values", "#").replace("processors", "#"))
    qconf("-mattr", "exechost", "complex_values", "lic=2", "global")
    load("-Aq", changed(qconf("-sq"), qname="all.q", hostlist=" ".join(NODES), slots=4, shell="/bin/sh", rerun="TRUE",
                        load_thresholds="NONE", pe_list="smp mpi spread pairs", notify="00:00:01"))


def start_nodes():
    for node in NODES:
        sh(f"ip netns exec {node} unshare --uts sh -c", f"hostname {node} && /usr/sbin/sge_execd")
    await_answer(["qstat", "-f", "-qs", "u"], lambda result: "all.q" not in result.stdout, "nodes")


def main(command):
    if os.getpid() != 1:
        root = tempfile.mkdtemp(prefix="lanai-grid-")
        os.chmod(root, 0o755)
        try:
            return subprocess.run(
                ["unshare", "--net", "--mount", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child",
                 sys.executable, __file__, *command],
                env={**os.environ, "SGE_ROOT": root, "SGE_CELL": "default", "LANAI_LIVE_USER": USER,
                     "PATH": os.environ["PATH"] + ":/usr/sbin"}).returncode
        finally:
            shutil.rmtree(root)
    root = Path(os.environ["SGE_ROOT"])
    make_network(root)
    start_master(root)
    configure(root)
    start_nodes()
    child = subprocess.Popen(command)
    while (ended := os.wait())[0] != child.pid:  # as process 1, reap the daemons' orphans too
        pass
    return os.waitstatus_to_exitcode(ended[1])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
