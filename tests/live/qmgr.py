"""Changes the settings of a real TORQUE or OpenPBS server with qmgr, and undoes the changes after a test."""
import contextlib
import re
import subprocess
import time

from live.host import output


class Qmgr:
    def __init__(self):
        self.undo_steps = []

    def set_server(self, name, value):
        before = re.findall(rf"^set server {name} \+?= .*", output("qmgr", "-c", "print server"), re.MULTILINE)
        self.undo_steps += before[::-1] or [f"unset server {name}"]
        output("qmgr", "-c", f'set server {name} = "{value}"')

    def add_queue(self, name, **attributes):
        settings = {"queue_type": "Execution", "started": "True", "enabled": "True", **attributes}
        output("qmgr", "-c", f"create queue {name} " + ",".join(f"{key}={value}" for key, value in settings.items()))
        self.undo_steps.append(f"delete queue {name}")

    def undo(self):
        for line in reversed(self.undo_steps):
            output("qmgr", "-c", line)


def restart_server(program, is_ready):
    """Restarts the server, leaving its jobs running, and waits until is_ready() is true."""
    output("qterm", "-t", "quick")
    time.sleep(2)
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        with contextlib.suppress(RuntimeError):
            if is_ready():
                return
        if subprocess.run(["qstat", "-B"], capture_output=True).returncode != 0:  # retried until the old server is gone
            subprocess.run([program], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        time.sleep(2)
    raise RuntimeError(f"{program} did not come back")
