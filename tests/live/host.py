"""Helpers for the live tests: they find which resource manager this host has, and run commands as a user who may submit
jobs."""
import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import unittest


def output(*words, **options):
    result = subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=120, **options)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(words)}: {result.stderr.strip() or result.stdout.strip()}")
    return result.stdout.strip()


def product():
    """Names the resource manager whose qstat is first on the PATH."""
    if not shutil.which("qstat"):
        raise RuntimeError("qstat is not on the PATH, so there is no server to check")
    result = subprocess.run(["qstat", "--version"], capture_output=True, text=True)
    said = result.stdout + result.stderr
    return "OpenPBS" if "pbs_version" in said else "TORQUE" if "Version:" in said else "Grid Engine"


def require(wanted):
    if product() != wanted:
        raise unittest.SkipTest(f"this host's qstat is not {wanted}'s")


def account():
    return pwd.getpwnam(os.getenv("LANAI_LIVE_USER") or os.getenv("SUDO_USER") or pwd.getpwuid(os.getuid()).pw_name)


def as_user(*words, **options):
    user = account()
    if os.getuid() != user.pw_uid:
        options.update(user=user.pw_uid, group=user.pw_gid, extra_groups=[])
    return output(*words, **{"cwd": user.pw_dir, "env": {**os.environ, "HOME": user.pw_dir}, **options})


@contextlib.contextmanager
def stopped(program):
    found = os.environ.get("LANAI_LIVE_SERVER_PID") or \
        subprocess.run(["pgrep", "-x", program], capture_output=True, text=True).stdout
    if len(found.split()) != 1 or os.getuid() != 0:
        raise unittest.SkipTest(f"stopping the server takes root, and one {program} or LANAI_LIVE_SERVER_PID")
    os.kill(int(found), signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(int(found), signal.SIGCONT)
