"""Compares etc/adaptive.cfg with EASY backfilling, on whole logs of the Parallel Workloads Archive."""
import csv
import json
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.harness import BUILD, REFERENCE, ROOT

TRACES = REFERENCE / "traces"
LOGS = ("KTH-SP2", "CTC-SP2", "SDSC-SP2", "SDSC-BLUE")


def replay(name, config):
    """Returns lanai simulate's report, plus `wide_wait`: the mean wait of jobs that take a quarter of the cluster or
    more."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "maui.cfg").write_text(config)
        report = json.loads(subprocess.run(
            [BUILD / "lanai", "simulate", "--config", "maui.cfg", "--trace", next(TRACES.glob(name + "*.swf.gz")),
             "--csv", "jobs.csv", "--json"], cwd=folder, stdout=subprocess.PIPE, check=True).stdout)
        with open(Path(folder) / "jobs.csv") as jobs:
            waits = [int(job["wait"]) for job in csv.DictReader(jobs) if 4 * int(job["width"]) >= report["procs"]]
    return {**report, "wide_wait": statistics.mean(waits)}


def compare(logs=LOGS):
    """For each log, EASY's report and ADAPTIVE's."""
    configs = "BACKFILLPOLICY FIRSTFIT\nRESERVATIONDEPTH 1\n", (ROOT / "etc/adaptive.cfg").read_text()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        replays = {name: [pool.submit(replay, name, config) for config in configs] for name in reversed(logs)}
    return {name: [each.result() for each in replays[name]] for name in logs}


def ratios(results, figure):
    return [adaptive[figure] / easy[figure] for easy, adaptive in results.values()]


def print_table(results):
    print("| EASY, and then ADAPTIVE | " + " | ".join(results) + " | Ratio |\n" + "|---" * (len(results) + 2) + "|")
    for label, figure, unit, places in (("Mean bounded slowdown", "mean_bounded_slowdown", 1, 1),
                                        ("Mean wait, hours", "mean_wait", 3600, 1),
                                        ("99th percentile wait, hours", "p99_wait", 3600, 0),
                                        ("Longest wait, hours", "max_wait", 3600, 0),
                                        ("Mean wait of wide jobs, hours", "wide_wait", 3600, 1),
                                        ("Utilisation", "utilisation", 1, 4)):
        cells = [", ".join(f"{report[figure] / unit:.{places}f}" for report in pair) for pair in results.values()]
        print(f"| {label} | {' | '.join(cells)} | {statistics.geometric_mean(ratios(results, figure)):.3f} |")
