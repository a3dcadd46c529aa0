"""What `make bench` runs. It prints each figure beside that of Maui or the reference simulator, where there is one.
No figure makes it fail. See docs/performance.md.

LANAI_MAUI names a Maui program to measure in the same run. LANAI_REFERENCE names the folder with the logs, the
reference simulator and the OpenPBS workload. LANAI_BENCH picks sections, as in LANAI_BENCH="passes cliffs".
"""
import contextlib
import csv
import gzip
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench import history as past
from bench import clusters, failover, load_generator, maui, processes, serving, slowdown
from bench.snapshot_gen import generate
from support.harness import BUILD, REFERENCE, Home

DATA = BUILD / "bench-data"
MAUI = os.environ.get("LANAI_MAUI")
REPEATS = 5
NODE_POLICIES = ("LASTAVAILABLE", "FIRSTAVAILABLE", "MINRESOURCE", "CPULOAD", "PRIORITY", "FASTEST", "MAXBALANCE")


def row(label, ours, unit, peer=None, theirs=None):
    beside = f"{peer} {theirs:,.4g} {unit}: {theirs / ours:,.1f} times as much" if theirs else ""
    print(f"  {label:<58}{ours:>9,.4g} {unit:<4}{beside}".rstrip(), flush=True)


def cluster(name, write, *arguments):
    folder = DATA / name
    if not (folder / "maui.cfg").exists():
        write(folder, *arguments)
    return folder


def busy(nodes, queued, variant=None):
    return cluster(f"{nodes}-{queued}-{variant or 'plain'}", clusters.write_busy, nodes, queued, variant)


def milliseconds(folder, which, repeats=REPEATS):
    """The median CPU time of some of pass-bench's measurements, by name."""
    report = subprocess.run([BUILD / "pass-bench", f"--benchmark_filter={which}", "--benchmark_format=json",
                             f"--benchmark_repetitions={repeats}", "--benchmark_min_time=0.2", folder],
                            capture_output=True, text=True, check=True)
    return {each["run_name"].partition("/")[0]: each["cpu_time"] for each in json.loads(report.stdout)["benchmarks"]
            if each.get("aggregate_name") == "median"}


def first_pass(folder):
    return milliseconds(folder, "first_pass")["first_pass"]


def beside(folder, plain, which):
    """Returns a measurement and its ratio to the plain cluster's. The two alternate, as the host's speed drifts."""
    pairs = [[milliseconds(each, which, 2)[which] for each in (folder, plain)] for _ in range(REPEATS)]
    return statistics.median(ours for ours, _ in pairs), statistics.median(ours / base for ours, base in pairs)


def plan_command(folder):
    return [BUILD / "lanai", "plan", "--json", "--now", clusters.NOW, "--config", folder / "maui.cfg",
            "--nodes", folder / "pbsnodes.xml", "--jobs", folder / "qstat.xml"]


def daemon_megabytes():
    """The daemon's peak memory, after several rounds of a poll, a showq and a checkjob."""
    home = Home()
    try:
        clusters.write_busy(home.path, 1000, 4000, now=int(time.time()))
        home.configure(f"{clusters.POLICY}RMPOLLINTERVAL 1\nRMCFG[x] TYPE=SIM NODEFILE=pbsnodes.xml JOBFILE=qstat.xml")
        home.start()
        for _ in range(REPEATS):
            time.sleep(1)
            home.output("showq")
            home.output("checkjob", "-v", "4000")
        return processes.peak_megabytes(home.process.pid)
    finally:
        home.close()


def passes():
    """One pass at depth 100, with nothing kept from an earlier one."""
    maui_ms = maui_megabytes = None
    if MAUI:
        seconds, maui_megabytes, started = maui.iteration(MAUI, generate(1000, 4000))
        maui_ms = 1000 * seconds
        print(f"  Maui started {started} jobs on the smallest cluster, which is the only one that it is run on.")
    row("1,000 nodes, 4,000 queued", first_pass(busy(1000, 4000)), "ms", "Maui", maui_ms)
    times = milliseconds(busy(10_000, 40_000), "first_pass|bare_sort_and_scan")
    row("A bare sort and scan of 40,000 jobs", times["bare_sort_and_scan"], "ms", "the pass", times["first_pass"])
    if shutil.which("valgrind"):
        row("  all of lanai plan --json, in instructions", processes.instructions(*plan_command(busy(1000, 4000))), "M")
    else:
        print("    Instructions are not counted, as there is no valgrind.")
    row("  the daemon's memory", daemon_megabytes(), "MB", "Maui", maui_megabytes)
    if (script := REFERENCE / "openpbs" / "workload.py").exists():
        row("The OpenPBS workload", first_pass(cluster("openpbs", clusters.write_openpbs, script)), "ms")
    else:
        print(f"  The OpenPBS workload is left out, as there is no {script}.")
    for nodes, queued in ((10_000, 40_000), (100_000, 1_000_000)):
        row(f"{nodes:,} nodes, {queued:,} queued", first_pass(busy(nodes, queued)), "ms", "Maui", maui_ms)
    for nodes, queued in ((1000, 4000), (10_000, 40_000), (100_000, 1_000_000)):
        megabytes = processes.cost(*plan_command(busy(nodes, queued)))[1]
        row(f"Memory of lanai plan --json, {nodes:,} nodes", megabytes, "MB")


def cliffs():
    """The pass on clusters where jobs cannot share cached results, and its ratio to the plain cluster."""
    for nodes in (1000, 10_000):
        for variant in clusters.VARIANTS:
            time_ms, ratio = beside(busy(nodes, 4 * nodes, variant), busy(nodes, 4 * nodes), "first_pass")
            row(f"{nodes:,} nodes, {variant} ({ratio:.1f} times)", time_ms, "ms")
    row("lanai plan --json on the last", processes.cost(*plan_command(busy(10_000, 40_000, "all")))[0], "s")


def growth():
    """Work that can grow faster than its input, each beside a smaller or a simpler case."""
    sizes = [cluster(f"preemption-{nodes}", clusters.write_preemption, nodes) for nodes in (500, 1000, 2000)]
    for folder in sizes[1:]:
        time_ms, ratio = beside(folder, sizes[0], "first_pass")
        row(f"{folder.name} nodes ({ratio:.1f} times that at 500)", time_ms, "ms")
    default, *others = [cluster(f"idle-{policy}", clusters.write_idle, 3000, policy) for policy in NODE_POLICIES]
    for folder in others:
        time_ms, ratio = beside(folder, default, "first_pass")
        row(f"{folder.name} ({ratio:.1f} times the default policy)", time_ms, "ms")
    logs = [cluster(f"at-once-{jobs}", clusters.write_all_at_once, jobs) for jobs in (2000, 20_000)]
    few, many = (median_seconds(BUILD / "lanai", "simulate", "--config", each / "maui.cfg", "--trace", each / "log.swf")
                 for each in logs)
    row("simulate, 2,000 jobs queued at once", few, "s", "20,000 jobs", many)
    with contextlib.closing(Home()) as home:
        clusters.write_busy(home.path, 256, 1000, now=int(time.time()))
        home.configure(f"{clusters.POLICY}RMCFG[x] TYPE=SIM NODEFILE=pbsnodes.xml JOBFILE=qstat.xml")
        home.start()
        short = wall_milliseconds([BUILD / "checkjob", "1000"], home.environment)
        with (home.path / "maui.cfg").open("a") as file:
            file.writelines(f"\nUSERCFG[u{number}] MAXJOB=10 FSTARGET=1" for number in range(50_000))
        row("checkjob", short, "ms", "with 50,000 USERCFG lines",
            wall_milliseconds([BUILD / "checkjob", "1000"], home.environment))


def shares():
    """A pass with 10,000 users in a share tree five deep, against flat fairshare. Every user has usage in 8 windows."""
    for nodes, queued in ((1000, 10_000), (10_000, 40_000)):
        for which in ("first", "later"):
            time_ms, ratio = beside(busy(nodes, queued, "tree"), busy(nodes, queued, "flat"),
                                    f"{which}_fairshare_pass")
            row(f"{nodes:,} nodes, {queued:,} queued, a {which} pass ({ratio:.2f} times)", time_ms, "ms")


def iterations():
    """The daemon's poll, pass, commit, View and review of comments, on the embedded resource manager."""
    for nodes, queued in ((1000, 4000), (10_000, 40_000)):
        times = milliseconds(busy(nodes, queued), "iteration")
        row(f"{nodes:,} nodes, the first", first := times["first_iteration"], "ms")
        for which, change in (("later_iteration", "a job arrives"), ("iteration_after_end", "a job ends"),
                              ("iteration_after_node_state", "a node goes offline"),
                              ("iteration_after_loads", "all loads change")):
            row(f"  after {change} ({times[which] / first:.2f} of the first)", times[which], "ms")
        time_ms, ratio = beside(busy(nodes, queued, "policies"), busy(nodes, queued), "later_iteration")
        row(f"  after a job arrives, with policies ({ratio:.1f} times)", time_ms, "ms")


def median_seconds(*command):
    return statistics.median(processes.cost(*command)[0] for _ in range(REPEATS))


def replays():
    """Whole logs under EASY backfilling, in CPU time, with reading and reporting."""
    traces = REFERENCE / "traces"
    if not traces.is_dir():
        print(f"  Left out, as there is no {traces}.")
        return
    DATA.mkdir(exist_ok=True)
    (DATA / "easy.cfg").write_text("BACKFILLPOLICY FIRSTFIT\nRESERVATIONDEPTH 1\n")
    for name in ("KTH-SP2", "CTC-SP2", "SDSC-SP2", "SDSC-BLUE"):
        log = next(traces.glob(name + "*.swf.gz"))
        command = [BUILD / "lanai", "simulate", "--config", DATA / "easy.cfg", "--trace", log]
        seconds = median_seconds(*command)
        row(name, seconds, "s", "Python", median_seconds(sys.executable, traces / "easy_reference.py", log))
        if MAUI and name == "KTH-SP2":
            processes.cost(*command, "--csv", DATA / "kth.csv")
            maui_seconds, finished = maui.simulation(MAUI, DATA / "kth.csv", 100)
            row(f"{name}, of which Maui finished {finished:,} jobs", seconds, "s", "Maui", maui_seconds)
    lines = gzip.decompress(next(traces.glob("RICC*.swf.gz")).read_bytes()).splitlines(keepends=True)
    header = sum(line.startswith(b";") for line in lines)
    for name, jobs in ("RICC, its first 40,000 jobs", 40_000), ("RICC", len(lines)):
        (log := DATA / "ricc.swf").write_bytes(b"".join(lines[:header + jobs]))
        ours, theirs = DATA / "ricc.csv", DATA / "ricc-reference.csv"
        seconds = processes.cost(BUILD / "lanai", "simulate", "--config", DATA / "easy.cfg", "--trace", log,
                                 "--csv", ours)[0]
        row(name, seconds, "s", "Python",
            processes.cost(sys.executable, traces / "easy_reference.py", log, "--csv", theirs)[0])
        print(f"    Start times that differ: {len(waits_in(ours) ^ waits_in(theirs)) // 2}")


def waits_in(file):
    with file.open() as rows:
        return {(each["job"], int(each["start"]) - int(each["submit"])) for each in csv.DictReader(rows)}


def wall_milliseconds(command, environment):
    def once():
        began = time.monotonic()
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        return 1000 * (time.monotonic() - began)
    return statistics.median(once() for _ in range(50))


def commands():
    """Wall time of whole commands on 256 nodes and 1,000 queued jobs; then 1,000 clients at once on a long queue."""
    theirs = None
    if MAUI:
        with maui.answering(MAUI, generate(256, 1000)) as environment:
            command = [Path(MAUI).parents[1] / "bin" / "checkjob", "1000"]
            theirs = wall_milliseconds(command, environment)
            print(f"  Of 30 checkjob at once, Maui failed {load_generator.all_at_once(command, environment, 30)}.")
    with contextlib.closing(Home()) as home:
        clusters.write_busy(home.path, 256, 1000, now=int(time.time()))
        home.configure(f"{clusters.POLICY}RMCFG[x] TYPE=SIM NODEFILE=pbsnodes.xml JOBFILE=qstat.xml")
        home.start()
        row("checkjob", wall_milliseconds([BUILD / "checkjob", "1000"], home.environment), "ms", "Maui", theirs)
    daemon = serving.Serving()
    with contextlib.closing(daemon.home) as home:
        usual = daemon.median_delay()
        row(f"From wake to start, with {serving.QUEUED:,} queued", 1000 * usual, "ms")
        with subprocess.Popen([sys.executable, "-m", "bench.load_generator", home.path / "lanai.sock",
                               str(serving.QUEUED)],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as clients:
            crowded = daemon.median_delay()
            statuses = clients.communicate()[0].strip()
        row(f"  while {load_generator.SIZE:,} clients query ({crowded / usual:.2f} times)", 1000 * crowded, "ms")
        print(f"    Their answers, by status: {statuses}")
        row("  the daemon's memory", processes.peak_megabytes(home.process.pid), "MB")
        failed = load_generator.all_at_once([BUILD / "checkjob", "1000"], home.environment, load_generator.SIZE)
        print(f"  Of {load_generator.SIZE:,} checkjob at once, Lanai failed {failed}.")


def history():
    """Start-up and iterations on 1,000 nodes and 4,000 jobs, without and with a long history."""
    with contextlib.ExitStack() as stack:
        empty, full, pruned = homes = [stack.enter_context(contextlib.closing(past.busy_home(4000))) for _ in range(3)]
        for home in homes:
            home.stop()
        row(f"A history of {past.EVENTS:,} events", past.fill(full), "MB")
        shutil.copy(full.path / "history.db", pruned.path)
        pruned.configure((pruned.path / "maui.cfg").read_text() + "JOBRETENTION 1:00:00:00")
        os.sync()
        usual, *others = past.compare(homes)
        for place, name in enumerate(("Start-up", "An iteration")):
            row(f"{name}, with no history", usual[place], "ms")
            for words, times in zip(("with that history", "while it is pruned"), others):
                row(f"  {words} ({times[place] / usual[place]:.2f} times)", times[place], "ms")
        full.start()
        for words in ("history -j 11000000", "history -u user007", "history --node n7 --from 300d --to 200d",
                      "history -t admin", "checkjob 11000000", "report --from 2000-01-01"):
            row(words, past.median_milliseconds(lambda: full.output(*words.split())), "ms")


def dashboard():
    """All the data of each page, with 1,000 nodes and 100,000 queued jobs."""
    for name, first, again in past.pages(100_000):
        row(f"{name} ({again:.0f} ms when it is asked for again)", first, "ms")


def adaptive():
    """etc/adaptive.cfg against EASY. Also what ADAPTIVEMAXWAIT trades, and how well the start ranges hold."""
    if slowdown.TRACES.is_dir():
        results = slowdown.compare()
        for show in slowdown.print_table, slowdown.print_curve, slowdown.print_ranges:
            show(results)
    else:
        print(f"  Left out, as there is no {slowdown.TRACES}.")


def standby():
    """A pair of daemons on three members of etcd. Each figure is the median and then the longest of five."""
    if os.getuid() != 0:
        print("  This needs root, for network namespaces.")
        return
    for queued in (0, 100_000):
        for event, times in zip(("kill -9 of the leader", "lanai handover"), failover.take_overs(queued)):
            row(f"{event} to the next start, {queued:,} jobs queued", statistics.median(times), "s")
            row("  the longest", max(times), "s")
    shared, alone = failover.commits()
    row("a change of a hold, with SQLite alone", alone, "ms", "with etcd", shared)


def main():
    sections = {section.__name__: section for section in (passes, cliffs, growth, shares, iterations, replays,
                                                          commands, history, dashboard, adaptive, standby)}
    chosen = os.environ.get("LANAI_BENCH", "").split() or sections
    if unknown := set(chosen) - set(sections):
        sys.exit(f"LANAI_BENCH names {', '.join(unknown)}; the sections are {', '.join(sections)}")
    if not MAUI:
        print("Maui is not run, as LANAI_MAUI is not set.")
    for name in chosen:
        print(f"\n{name}: {sections[name].__doc__}")
        sections[name]()


if __name__ == "__main__":
    main()
