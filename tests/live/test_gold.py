"""Runs the Gold scenario against a real, empty Gold that is set aside for this test. See docs/allocations.md."""
import json
import os
import re
import unittest
from pathlib import Path

from live.host import output
from support.gold import RECORDING, GoldProxy, GoldScenario, relay_to
from support.harness import HomeTest


def rows(*words):
    return [line.split("|") for line in output("goldsh", "--raw", "--quiet", *words).splitlines() if line]


@unittest.skipUnless(os.environ.get("LANAI_LIVE_GOLD"), "LANAI_LIVE_GOLD names no home of an empty Gold")
class OnRealGold(GoldScenario, HomeTest):
    @staticmethod
    def deposit(project, amount):
        output("gdeposit", "-p", project, "-z", str(amount))

    def test_reserve_refuse_and_charge(self):
        self.assertEqual(rows("Job", "Query"), [], "this Gold has jobs, and the check needs one of its own")
        self.key = (Path(os.environ["LANAI_LIVE_GOLD"]) / "etc/auth_key").read_text().strip()
        self.proxy = GoldProxy(relay_to(("localhost", 7112)))
        self.addCleanup(self.proxy.close)
        output("gmkmachine", "base")
        output("gmkuser", "alice")
        for project, amount in (("chem", 1_000_000), ("spare", 1_000_000), ("poor", 100)):
            output("gmkproject", "-u", "alice", project)
            self.deposit(project, amount)
        output("gchuser", "-p", "chem", "alice")

        self.reserve_refuse_and_charge()
        charges = rows("Transaction", "Query", "Action==Charge", "Show:=JobId,Project,Amount")
        self.assertEqual([charge[:2] for charge in charges], [["1", "chem"], ["4", "spare"]])
        durations = re.findall(r'(?s)action="Charge".*?<WallDuration>(\d+)', "".join(
            each["request"] for each in self.proxy.exchanges))
        self.assertEqual([int(charge[2]) for charge in charges], [2 * int(durations[0]), 4 * int(durations[1])])
        self.assertEqual(rows("Reservation", "Query"), [])

        recording = {"key": self.key, "exchanges": list(self.proxy.exchanges)}
        self.home.close()
        self.home.__init__()
        self.check_wrong_key_is_refused()
        if os.environ.get("LANAI_RECORD"):
            RECORDING.write_text(json.dumps({**recording, "wrong_key": self.proxy.exchanges[-1]["response"]},
                                            indent=1) + "\n")
