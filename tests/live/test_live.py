"""Runs the adapter contract and the TORQUE scenarios on this host's real TORQUE server. See docs/adapters.md."""
import socket

from live.host import require
from live.real_server import RealServer
from support.clusters import Torque
from support.contract import Contract
from support.harness import ROOT, HomeTest
from support.rule_scenarios import RuleScenarios
from support.scenarios import Scenarios


class OnARealServer(HomeTest):
    @classmethod
    def setUpClass(cls):
        require("TORQUE")
        RealServer.require_idle()
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("", 15004))
            except OSError:
                raise RuntimeError("another scheduler has port 15004; stop it for these checks") from None

    def setUp(self):
        self.server = RealServer()
        self.addCleanup(self.server.close)
        self.cluster = Torque(self.server)
        super().setUp()


class TorqueScenarios(Scenarios, OnARealServer):
    def test_adaptive_backfills_a_long_request_once_its_like_have_proved_short(self):
        self.schedule((ROOT / "etc/adaptive.cfg").read_text())

        def submit_quick():
            return self.server.qsub("-N", "quick", "-l", "nodes=1,walltime=1:00:00", script="sleep 1")
        for job in [submit_quick() for _ in range(8)]:
            self.reaches(job, "finished")
        self.runs(self.server.submit("nodes=1,walltime=900"))
        wide = self.server.submit(f"procs={self.procs},walltime=600")
        self.reaches(wide, "reserved")
        self.home.output("changeparam", "BACKFILLPOLICY", "FIRSTFIT")
        self.home.output("changeparam", "ADAPTIVEWEIGHT", "0")
        quick = submit_quick()
        self.reaches(quick, "idle")
        self.home.output("changeparam", "BACKFILLPOLICY", "ADAPTIVE")
        self.reaches(quick, "finished")
        self.assertIn("Going by earlier runs, it ends within", self.reaches(wide, "reserved")["why"])


class TorqueRules(RuleScenarios, OnARealServer):
    pass


class TorqueContract(Contract, OnARealServer):
    def submit_too_big(self):
        """Requests too much memory, as qsub itself rejects a request for too many nodes."""
        return self.server.submit("nodes=1,mem=900tb,walltime=600")
