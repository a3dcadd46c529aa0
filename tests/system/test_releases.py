"""Tests that what worked in each recorded release still works: its databases, dumps, commands, flags, parameters and
API routes."""
import json
import re
import unittest

from support import release

# These fields and commands depend on the host, the time or the version.
MEASURED_FIELDS = {"age", "iterations", "iteration_seconds", "pass_seconds", "pid", "version", "reads", "read_seconds",
                   "longest_read", "least_utilized_iteration", "seconds", "poll_seconds"}
MEASURED_COMMANDS = ("status", "diagnose -R", "diagnose -S", "showconfig")


def entries(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def restricted_to(old, new):
    """Returns `new` without the fields that `old` lacks, and with the measured fields taken from `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: old[key] if key in MEASURED_FIELDS and isinstance(new[key], type(old[key]))
                else restricted_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [restricted_to(*pair) for pair in zip(old, new)]
    return new


def corrected(folder, step):
    """Returns the step's recorded answer, with the release's corrections.jsonl applied."""
    text = json.dumps(step["answer"])
    for correction in entries(folder / "corrections.jsonl") if (folder / "corrections.jsonl").exists() else []:
        if (step.get("command") or step["target"]).startswith(tuple(correction["steps"])):
            text = text.replace(correction["was"], correction["is"])
    return json.loads(text)


def comparable(step, old, new):
    """Returns the old and new answers, reduced to the parts that must be equal. Lists of parameters may grow."""
    command = step.get("command", "")
    if isinstance(old, dict) and "settings" in old:
        old, new = ({**each, "settings": {item["name"]: item["value"] for item in each["settings"]}}
                    for each in (old, new))
    if command in MEASURED_COMMANDS:
        old, new = ([re.sub(r"\s*\d[\d.]*", " N", line) for line in each] for each in (old, new))
    if command.startswith("showbf"):  # the user's group is the one that this host knows, if any
        old, new = ([re.sub(r"group: '.*?'", "group: G", line) for line in each] if isinstance(each, list) else each
                    for each in (old, new))
    if command == "showconfig":
        new = [line for line in new if line in old]
    return old, restricted_to(old, new)


class Releases(unittest.TestCase):
    maxDiff = None

    def folders(self):
        folders = sorted(release.RELEASES.iterdir())
        self.assertTrue(folders)
        return folders

    def test_old_databases_open_and_old_commands_and_requests_get_the_same_answers(self):
        for folder in self.folders():
            site = release.FrozenHome()
            self.addCleanup(site.close)
            site.open_release(folder)
            for step in entries(folder / "transcript.jsonl"):
                with self.subTest(folder.name, step=step.get("command") or step["target"]):
                    result = site.perform(step)
                    self.assertEqual(result["status"], step["status"])
                    self.assertEqual(*comparable(step, corrected(folder, step), result["answer"]))

    def test_no_released_command_flag_or_parameter_is_gone(self):
        present = release.public_interface()
        for folder in self.folders():
            for name, words in entries(folder / "surface.jsonl"):
                self.assertEqual(set(words) - set(present.get(name, [])), set(), name)
