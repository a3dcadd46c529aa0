"""Drives this host's real TORQUE server through its own commands, with the same methods as support.fake_torque."""
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

from live.host import account, as_user, output, stopped
from live.qmgr import Qmgr, restart_server


def records(*command):
    text = output(*command)
    return [{field.tag: field.text or "" for field in record} for record in ElementTree.fromstring(text or "<Data/>")]


class RealServer:
    def __init__(self):
        self.account = account()
        self.user = self.account.pw_name
        self.config = "RMCFG[base] TYPE=PBS " + os.environ.get("LANAI_LIVE_RMCFG", "") + "\n"
        self.submitted = []
        self.qmgr = Qmgr()
        self.set_server, self.add_queue = self.qmgr.set_server, self.qmgr.add_queue
        self.folder = Path(tempfile.mkdtemp(prefix="lanai-live-", dir=self.account.pw_dir))  # the nodes must see it
        os.chown(self.folder, self.account.pw_uid, self.account.pw_gid)

    @staticmethod
    def require_idle():
        """A daemon under test would schedule other people's jobs too, by a policy that is not the site's."""
        if any(line.split()[-2] != "C" for line in output("qstat").splitlines()[2:]):
            raise RuntimeError("the server has jobs; these checks need it to themselves")

    def close(self):
        for job in self.submitted:
            subprocess.run(["qdel", job], capture_output=True)
        deadline = time.monotonic() + 120
        while any(node.get("jobs") for node in self.list_nodes().values()) and time.monotonic() < deadline:
            time.sleep(0.2)
        for job in self.submitted if self.qmgr.undo_steps else []:  # a queue that has completed jobs cannot be deleted
            subprocess.run(["qdel", "-p", job], capture_output=True)
        self.qmgr.undo()
        shutil.rmtree(self.folder)

    def qsub(self, *flags, script="sleep 900"):
        try:
            self.submitted.append(as_user("qsub", "-N", "lanai-check", "-o", "/dev/null", "-e", "/dev/null", "-m", "n",
                                          *flags, input=script, cwd=self.folder))
        except RuntimeError as error:
            raise RuntimeError(f"{error}\nLANAI_LIVE_USER must name a user who may submit jobs") from None
        return self.submitted[-1]

    def submit(self, resources, *, hold=False, array=0, extension="", after="", fails=False):
        if fails:
            resources += f",prologue={self.failing_prologue()}"
        job = self.qsub("-l", resources, *["-h"] * hold, *["-t", f"1-{array}"] * bool(array),
                        *["-W", "x=" + extension] * bool(extension), *["-W", "depend=afterany:" + after] * bool(after))
        return [job.replace("[]", f"[{index + 1}]") for index in range(array)] if array else job

    def submit_array(self, count):
        return self.qsub("-l", "nodes=1,walltime=600", "-t", f"1-{count}")

    @staticmethod
    def move(job, queue):
        output("qmove", queue, job)

    def restart(self):
        restart_server("pbs_server", lambda: all(node["state"] == "free" for node in self.list_nodes().values()))

    def failing_prologue(self):
        """Status 2 makes the node send the job back to its queue."""
        prologue = self.folder / "prologue"
        prologue.write_text(f"#!/bin/sh\n[ -e '{self.folder}/mended' ] || exit 2\n")
        prologue.chmod(0o700)
        os.chown(prologue, self.account.pw_uid, self.account.pw_gid)
        return prologue

    def repair_prologue(self):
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

    @staticmethod
    def stopped():
        return stopped("pbs_server")
