"""Tests that the fake TORQUE server replies with the same bytes as were recorded from a real server."""
import io
import json
import unittest

from support import dis
from support.harness import FIXTURES
from support.fake_torque import ServerState

WIRE = {entry["what"]: entry for entry in json.loads((FIXTURES / "torque/dis-wire.json").read_text())}


def described_in(what):
    """The attributes of the first object in a recorded reply."""
    reader = dis.Reader(io.BytesIO(WIRE[what]["reply"].encode("latin-1")))
    for _ in range(7):
        reader.integer()
    reader.string()
    return reader.attributes()


class AgainstTheRecording(unittest.TestCase):
    def test_every_exchange_of_a_kind_that_lanai_makes(self):
        cluster = ServerState()
        cluster.nodes["node03"] = described_in("stat node (all)")
        cluster.slots = {("node03", 0): "1.head", ("node03", 1): "1.head"}
        cluster.jobs = {"0.head": described_in("stat job (all)"), "17.head": {"job_state": "Q"},
                        "1.head": {"job_state": "R", "Walltime.Remaining": "7174"}}
        for what in ("stat node (all)", "stat job (job_state, Resource_List)", "stat job (all)", "run job (refused)",
                     "run job", "run job again (refused)", "async run job", "stat unknown job", "stat empty queue",
                     "alter job (comment)", "select+stat (state Q or R; job_state only)"):
            if what.startswith("select"):
                del cluster.jobs["17.head"]
            with self.subTest(what):
                self.assertEqual(cluster.answer_text(WIRE[what]["request"]), WIRE[what]["reply"])
