"""Compares every start time on four whole logs with the reference simulator's. Neither the logs nor that simulator may
be redistributed, so they are read from LANAI_REFERENCE."""
import csv
import os
import re
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from json import loads
from pathlib import Path

from support.harness import BUILD, REFERENCE

TRACES = REFERENCE / "traces"
LOGS = ["SDSC-BLUE", "CTC-SP2", "SDSC-SP2", "KTH-SP2"]
POLICIES = {"fcfs": "BACKFILLPOLICY NONE\n", "easy": "BACKFILLPOLICY FIRSTFIT\nRESERVATIONDEPTH 1\nQUEUETIMEWEIGHT 1\n"}


def output(*command):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True).stdout


def rows(path):
    with open(path) as file:
        return [row[:5] for row in csv.reader(file)]


def compare(name, policy):
    """Returns the first row that differs, or None, and both programs' figures."""
    log = next(TRACES.glob(name + "*.swf.gz"))
    with tempfile.TemporaryDirectory() as folder:
        config, ours, theirs = (Path(folder) / name for name in ("maui.cfg", "ours.csv", "theirs.csv"))
        config.write_text(POLICIES[policy])
        report = loads(output(BUILD / "lanai", "simulate", "--config", config, "--trace", log, "--csv", ours, "--json"))
        summary = output(sys.executable, TRACES / "easy_reference.py", log, "--policy", policy, "--csv", theirs)
        difference = next((pair for pair in zip(rows(ours), rows(theirs), strict=True) if pair[0] != pair[1]), None)
    figures = ("jobs={jobs} procs={procs} mean_wait={mean_wait:.1f} mean_bsld={mean_bounded_slowdown:.2f} "
               "max_wait={max_wait} p99_wait={p99_wait} utilisation={utilisation:.4f}").format(**report)
    return difference, figures, re.search("jobs=.*", summary)[0]


@unittest.skipUnless(TRACES.is_dir(), f"there are no logs at {TRACES}, so exactness is not checked on them")
class Exactness(unittest.TestCase):
    def test_every_start_and_figure_matches_the_reference_simulator(self):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = {(name, policy): pool.submit(compare, name, policy) for policy in POLICIES for name in LOGS}
        for (name, policy), result in results.items():
            with self.subTest(log=name, policy=policy):
                difference, ours, theirs = result.result()
                self.assertIsNone(difference)
                self.assertEqual(ours, theirs)
