"""Runs the TORQUE scenarios and the scenarios on server rules against the fake server."""
from support.clusters import Torque
from support.rule_scenarios import RuleScenarios
from support.scenarios import Scenarios
from support.fake_torque_test import FakeTorqueTest


class OnTheFake(Scenarios, FakeTorqueTest):
    def test_thirty_thousand_blocked_jobs_do_not_keep_another_user_from_running(self):
        flood = self.server.submit("nodes=1,walltime=600", array=30_000)
        other = self.server.submit("nodes=1,walltime=600", euser="bob")
        self.schedule("USERCFG[alice] MAXJOB=4\nRMPOLLINTERVAL 60\nRMCFG[base] TIMEOUT=60")
        self.runs(other)
        self.assertIn("MAXJOB=4", self.reaches(flood[-1], "blocked")["why"])
        self.assertIn("Total Jobs: 30001   Active Jobs: 5   Idle Jobs: 0   Blocked Jobs: 29996",
                      self.home.output("showq"))


class RulesOnTheFake(RuleScenarios, FakeTorqueTest):
    def setUp(self):
        super().setUp()
        self.cluster = Torque(self.server)
