"""Finds third-party servers, such as MariaDB and Prometheus, and runs them for the length of one test."""
import os
import shutil
import subprocess


def find(program):
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    if not path:
        raise AssertionError(f"{program} is missing; run contrib/quickstart tools")
    return path


def serve(test, program, *words):
    """Starts a program that is killed when the test ends. Its output goes to PROGRAM.log in the test's home."""
    with open(test.home.path / f"{program}.log", "a") as log:
        process = subprocess.Popen([find(program), *map(str, words)], stdout=log, stderr=log, cwd=test.home.path)
    test.addCleanup(process.wait)
    test.addCleanup(process.kill)
    return process
