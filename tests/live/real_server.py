"""The PBS server of this host, through its own commands."""
import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree


def output(*words, **options):
    result = subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=120, **options)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(words)}: {result.stderr.strip()}")
    return result.stdout.strip()


def records(*command):
    text = output(*command)
    return [{field.tag: field.text or "" for field in record} for record in ElementTree.fromstring(text or "<Data/>")]


class RealServer:
    def __init__(self):
        self.user = os.getenv("LANAI_LIVE_USER") or os.getenv("SUDO_USER") or pwd.getpwuid(os.getuid()).pw_name
        self.config = "RMCFG[base] TYPE=PBS " + os.environ.get("LANAI_LIVE_RMCFG", "") + "\n"
        self.account = pwd.getpwnam(self.user)
        self.submitted = []
        self.folder = Path(tempfile.mkdtemp(prefix="lanai-live-", dir=self.account.pw_dir))  # the nodes must see it
        os.chown(self.folder, self.account.pw_uid, self.account.pw_gid)

    @staticmethod
    def require_idle():
        """A daemon under test would schedule other people's jobs too, by a policy that is not the site's."""
        if not shutil.which("qstat"):
            raise RuntimeError("qstat is not on the PATH, so there is no PBS server to check")
        if any(line.split()[-2] != "C" for line in output("qstat").splitlines()[2:]):
            raise RuntimeError("the server has jobs; these checks need it to themselves")

    def close(self):
        for job in self.submitted:
            subprocess.run(["qdel", job], capture_output=True)
        deadline = time.monotonic() + 120
        while any(node.get("jobs") for node in self.list_nodes().values()) and time.monotonic() < deadline:
            time.sleep(0.2)
        shutil.rmtree(self.folder)

    def qsub(self, *flags, script="sleep 900"):
        as_user = {} if os.getuid() == self.account.pw_uid else \
            {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        try:
            self.submitted.append(output(
                "qsub", "-N", "lanai-check", "-o", "/dev/null", "-e", "/dev/null", "-m", "n", *flags,
                input=script, cwd=self.folder, env={**os.environ, "HOME": self.account.pw_dir}, **as_user))
        except RuntimeError as error:
            raise RuntimeError(f"{error}\nLANAI_LIVE_USER must name a user who may submit jobs") from None
        return self.submitted[-1]

    def submit(self, resources, *, hold=False, array=0, extension="", after="", fails=False):
        if fails:
            resources += f",prologue={self.failing_prologue()}"
        job = self.qsub("-l", resources, *["-h"] * hold, *["-t", f"1-{array}"] * bool(array),
                        *["-W", "x=" + extension] * bool(extension), *["-W", "depend=afterany:" + after] * bool(after))
        return [job.replace("[]", f"[{index + 1}]") for index in range(array)] if array else job

    def failing_prologue(self):
        """Status 2 makes the node send the job back to its queue."""
        prologue = self.folder / "prologue"
        prologue.write_text(f"#!/bin/sh\n[ -e '{self.folder}/mended' ] || exit 2\n")
        prologue.chmod(0o700)
        os.chown(prologue, self.account.pw_uid, self.account.pw_gid)
        return prologue

    def mend(self):
        (self.folder / "mended").touch()

    @staticmethod
    def job(job):
        try:
            return records("qstat", "-x", job)[0]
        except RuntimeError:
            return {}  # an array's jobs appear a moment after qsub returns

    @staticmethod
    def list_nodes():
        return {node["name"]: node for node in records("pbsnodes", "-x")}

    @staticmethod
    def delete(job):
        output("qdel", job)

    @staticmethod
    def release(job):
        output("qrls", job)

    @contextlib.contextmanager
    def stopped(self):
        found = os.environ.get("LANAI_LIVE_SERVER_PID") or \
            subprocess.run(["pgrep", "-x", "pbs_server"], capture_output=True, text=True).stdout
        if len(found.split()) != 1 or os.getuid() != 0:
            raise unittest.SkipTest("stopping the server takes root, and one pbs_server or LANAI_LIVE_SERVER_PID")
        os.kill(int(found), signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(int(found), signal.SIGCONT)
