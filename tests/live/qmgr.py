"""Changes to a real TORQUE or OpenPBS server, and their undoing."""
import contextlib
import re
import subprocess
import time

from live.host import output


class Qmgr:
    def __init__(self):
        self.undoing = []

    def set_server(self, name, value):
        before = re.findall(rf"^set server {name} \+?= .*", output("qmgr", "-c", "print server"), re.MULTILINE)
        self.undoing += before[::-1] or [f"unset server {name}"]
        output("qmgr", "-c", f'set server {name} = "{value}"')

    def add_queue(self, name, **attributes):
        settings = {"queue_type": "Execution", "started": "True", "enabled": "True", **attributes}
        output("qmgr", "-c", f"create queue {name} " + ",".join(f"{key}={value}" for key, value in settings.items()))
        self.undoing.append(f"delete queue {name}")

    def undo(self):
        for line in reversed(self.undoing):
            output("qmgr", "-c", line)


def restart_server(program, is_ready):
    """Running jobs go on meanwhile."""
    output("qterm", "-t", "quick")
    time.sleep(2)
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        with contextlib.suppress(RuntimeError):
            if is_ready():
                return
        if subprocess.run(["qstat", "-B"], capture_output=True).returncode != 0:  # it fails while the old one is there
            subprocess.run([program], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        time.sleep(2)
    raise RuntimeError(f"{program} did not come back")
