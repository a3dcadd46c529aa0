"""Compares etc/adaptive.cfg with EASY backfilling, and judges the start ranges, on whole logs of the Parallel Workloads
Archive."""
import bisect
import collections
import csv
import json
import math
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.harness import BUILD, REFERENCE, ROOT

TRACES = REFERENCE / "traces"
LOGS = ("KTH-SP2", "CTC-SP2", "SDSC-SP2", "SDSC-BLUE")
EASY = "BACKFILLPOLICY FIRSTFIT\nRESERVATIONDEPTH 1\n"
ADAPTIVE = (ROOT / "etc/adaptive.cfg").read_text()
PAST_WAITS = 1000


def bounds_from_past_waits(jobs):
    """Yields each job that has a start range, with the bound that the site's past waits alone would give it: the 90th
    percentile of the latest PAST_WAITS waits above 0 that had ended by its submission."""
    started = collections.deque(sorted((job["start"], job["wait"]) for job in jobs if job["wait"] > 0))
    latest, ordered = collections.deque(), []
    for job in jobs:
        while started and started[0][0] <= job["submit"]:
            latest.append(started.popleft()[1])
            bisect.insort(ordered, latest[-1])
            if len(latest) > PAST_WAITS:
                del ordered[bisect.bisect_left(ordered, latest.popleft())]
        if job["start_p90"] is not None:
            yield job, ordered[len(ordered) * 9 // 10]


def judge_ranges(jobs):
    """How often each kind of 90% bound held, and its median and mean length in seconds."""
    waits, learned, past = zip(*((job["wait"], job["start_p90"] - job["submit"], bound)
                                 for job, bound in bounds_from_past_waits(jobs)))
    return {name: {"held": statistics.fmean(wait <= bound for wait, bound in zip(waits, bounds)),
                   "median": statistics.median(bounds), "mean": statistics.fmean(bounds)}
            for name, bounds in (("learned", learned), ("past", past))}


def replay(name, config):
    """Returns lanai simulate's report, plus judge_ranges(), and the mean waits of the jobs that take a quarter of the
    cluster or more (`wide_wait`) and half or more (`widest_wait`)."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "maui.cfg").write_text(config)
        report = json.loads(subprocess.run(
            [BUILD / "lanai", "simulate", "--config", "maui.cfg", "--trace", next(TRACES.glob(name + "*.swf.gz")),
             "--start-ranges", "--csv", "jobs.csv", "--json"], cwd=folder, stdout=subprocess.PIPE, check=True).stdout)
        with open(Path(folder) / "jobs.csv") as rows:
            jobs = [{key: int(row[key]) if row[key] else None
                     for key in ("submit", "start", "wait", "width", "start_p90")} for row in csv.DictReader(rows)]

    def mean_wait(part):
        return statistics.fmean([job["wait"] for job in jobs if job["width"] >= part * report["procs"]] or [math.nan])
    return {**report, **judge_ranges(jobs), "wide_wait": mean_wait(0.25), "widest_wait": mean_wait(0.5)}


def replay_all(config, logs):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        replays = {name: pool.submit(replay, name, config) for name in reversed(logs)}
    return {name: replays[name].result() for name in logs}


def compare(logs=LOGS):
    """For each log, EASY's report and ADAPTIVE's."""
    easy, adaptive = replay_all(EASY, logs), replay_all(ADAPTIVE, logs)
    return {name: [easy[name], adaptive[name]] for name in logs}


def ratios(results, figure):
    return [adaptive[figure] / easy[figure] for easy, adaptive in results.values()]


def print_row(*cells):
    print("| " + " | ".join(cells) + " |")


def print_heading(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_table(results):
    print_heading("EASY, ADAPTIVE", *results, "Ratio")
    for label, figure, unit, places in (("Mean bounded slowdown", "mean_bounded_slowdown", 1, 1),
                                        ("Mean wait, hours", "mean_wait", 3600, 1),
                                        ("99th percentile wait, hours", "p99_wait", 3600, 0),
                                        ("Longest wait, hours", "max_wait", 3600, 0),
                                        ("Mean wait of wide jobs, hours", "wide_wait", 3600, 1),
                                        ("The same, on half the cluster or more", "widest_wait", 3600, 1),
                                        ("Utilisation", "utilisation", 1, 4)):
        cells = [", ".join(f"{report[figure] / unit:.{places}f}" for report in pair) for pair in results.values()]
        print_row(label, *cells, f"{statistics.geometric_mean(ratios(results, figure)):.3f}")


def print_ranges(results):
    print_heading("EASY, ADAPTIVE", *results)

    def row(label, text_of):
        print_row(label, *(", ".join(map(text_of, pair)) for pair in results.values()))
    row("Started by the probable time, %",
        lambda each: f"{100 * each['start_ranges']['by_p50'] / each['start_ranges']['jobs']:.1f}")
    row("Started by the 9-in-10 time, %", lambda each: f"{100 * each['learned']['held']:.1f}")
    row("Started within the bound from past waits, %", lambda each: f"{100 * each['past']['held']:.1f}")
    for kind in "median", "mean":
        row(f"Ratio of the two bounds' {kind}s", lambda each: f"{each['learned'][kind] / each['past'][kind]:.2f}")


def print_curve(results):
    """What a fixed ADAPTIVEMAXWAIT trades. Each is a multiple of the log's own longest wait under EASY."""
    print_heading("ADAPTIVEMAXWAIT", "Mean bounded slowdown", "Mean wait of wide jobs",
                  "Longest wait, on the worst log")

    def row(label, pairs):
        print_row(label, *(f"{statistics.geometric_mean(ratios(pairs, figure)):.2f}"
                           for figure in ("mean_bounded_slowdown", "wide_wait")),
                  f"{max(ratios(pairs, 'max_wait')):.2f}")
    row("AUTO", results)
    for times in 0.25, 0.5, 1, 2:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            replays = pool.map(replay, results, [ADAPTIVE.replace("AUTO", str(int(times * easy["max_wait"])))
                                                 for easy, _ in results.values()])
        row(f"{times} × EASY's longest wait", {name: [results[name][0], each] for name, each in zip(results, replays)})
