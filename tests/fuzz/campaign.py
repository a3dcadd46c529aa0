"""Runs libFuzzer on each target, from seeds that are cut from the fixtures. Usage: campaign.py FUZZER [TARGET...]"""
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
SECONDS = int(os.environ.get("LANAI_FUZZ_SECONDS", 120))

# The folders whose quoted words make each target's dictionary.
SOURCES = {"adapter": "rm-interfaces/exec", "api": "src/daemon/api src/protocol src/config",
           "cell": "rm-interfaces/gridengine/cell.cpp", "config": "src/config src/config/parameters",
           "dis": "rm-interfaces/torque", "dumps": "rm-interfaces/torque rm-interfaces/openpbs",
           "gold": "src/daemon/bank", "gridengine": "rm-interfaces/gridengine",
           "loadleveler": "rm-interfaces/loadleveler", "logs": "src/offline/simulate rm-interfaces/torque",
           "maui": "src/offline/maui-import",
           "request": "rm-interfaces/common rm-interfaces/torque rm-interfaces/openpbs",
           "saved-pass": "src/offline/dump src/model",
           "web": "src/daemon/monitor/dashboard src/daemon/api/history_routes.cpp"}


def fixture(name):
    return (FIXTURES / name).read_bytes()


def in_groups(lines, size):
    return [b"".join(lines[first:first + size]) for first in range(0, len(lines), size)]


def lines_of(*patterns):
    return [line for pattern in patterns for file in sorted(FIXTURES.glob(pattern))
            for line in file.read_bytes().splitlines(keepends=True)]


def torque_dumps():
    nodes = re.findall(rb"<Node>.*?</Node>", fixture("torque/pbsnodes-x.xml"), re.S)
    jobs = re.findall(rb"<Job>.*?</Job>", fixture("torque/qstat-x-t.xml"), re.S)
    queues = fixture("torque/qstat-Qf.txt").split(b"\n\n")
    return [b"<Data>%s</Data>\f<Data>%s</Data>\f%s" % (nodes[n % len(nodes)], job, queues[n % len(queues)])
            for n, job in enumerate(jobs)]


def openpbs_dumps():
    def each(name, section):
        records = json.loads(fixture(f"openpbs/{name}.json"))[section].items()
        return [json.dumps({"pbs_version": "23", section: dict([record])}).encode() for record in records]
    nodes, queues = each("pbsnodes-av", "nodes"), each("qstat-Qf", "Queue")
    return [b"\f".join((nodes[n % len(nodes)], job, queues[n % len(queues)]))
            for n, job in enumerate(each("qstat-f", "Jobs"))]


def seeds(target):
    """Returns a target's seeds: its inputs in fixtures/fuzz, split into lines where a line is a whole input, and pieces
    of the recorded fixtures."""
    kept = [file.read_bytes() for file in sorted((FIXTURES / "fuzz" / target).glob("*"))]
    if target in ("adapter", "api", "loadleveler", "request", "web"):
        kept += [line for text in kept for line in text.splitlines()]
    return kept + {
        "config": lambda: [file.read_bytes() for file in FIXTURES.glob("oracle/*/maui.cfg")],
        "dis": lambda: [each["reply"].encode("latin-1") for each in json.loads(fixture("torque/dis-wire.json"))],
        "dumps": lambda: torque_dumps() + openpbs_dumps(),
        "gold": lambda: re.findall(rb"<Envelope>.*?</Envelope>", fixture("gold/exchanges.json").replace(b'\\"', b'"')),
        "logs": lambda: in_groups(lines_of("*/accounting.log", "maui/stats-*"), 4),
        "maui": lambda: in_groups(lines_of("maui/maui.ck", "maui/FS.*", "maui/sim-resource-trace"), 4),
        "saved-pass": lambda: [lines[0] + part + lines[-1] for lines in [lines_of("releases/*/pass.dump")]
                               for part in in_groups(lines[1:-1], 3)],
    }.get(target, list)()


def dictionary(target):
    words = {"9223372036854775807", "-9223372036854775808", "4294967296", "100000000", "1e308", "nan", "INFINITY"}
    for place in SOURCES[target].split():
        files = list(ROOT.glob(place if "." in place else place + "/*.?pp"))
        if not files:
            raise FileNotFoundError(f"SOURCES names {place}, which has no source files")
        for file in files:
            text = file.read_text()
            for quoted in re.findall(r'"([^"\\\n]+)"', text) + re.findall(r"LANAI_\w+\(([^)]*)\)", text):
                words.update(word for word in re.split(r"[\s,]+", quoted) if word.isascii() and 1 < len(word) < 32)
    return "".join(f'"{word}"\n' for word in sorted(words))


def fuzz(fuzzer, target):
    folder = fuzzer.parent / "fuzzing" / target
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    (folder / "words").write_text(dictionary(target))
    result = subprocess.run(
        [fuzzer, corpus, f"-dict={folder}/words", f"-artifact_prefix={folder}/", f"-max_total_time={SECONDS}",
         "-max_len=8192", "-timeout=30", "-rss_limit_mb=4096", "-print_final_stats=1"],
        env={**os.environ, "LANAI_FUZZ": target, "LANAI_FIXTURES": str(FIXTURES), "TZ": "UTC"},
        capture_output=True, text=True, errors="replace")
    (folder / "log").write_text(result.stderr)
    runs = re.search(r"number_of_executed_units: (\d+)", result.stderr)
    outcome = f"FAILED, see {folder}/log" if result.returncode else "nothing found"
    print(f"{target:<12} {runs.group(1) if runs else 0:>9} inputs, {outcome}", flush=True)
    return result.returncode == 0


def main(fuzzer, *targets):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda target: fuzz(Path(fuzzer).resolve(), target), targets or SOURCES))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
