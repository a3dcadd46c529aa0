"""The allocation managers: Gold as it was recorded, and the file."""
import json
import re

from support.clusters import Example
from support.contract import OnACluster
from support.gold import RECORDING, Counter, GoldScenario, is_signed, play_back
from support.harness import HomeTest


class OnTheRecording(GoldScenario, HomeTest):
    def setUp(self):
        super().setUp()
        self.recording = json.loads(RECORDING.read_text())
        self.key = self.recording["key"]
        self.counter = Counter(play_back(self.recording))
        self.addCleanup(self.counter.close)

    def deposit(self, project, amount):
        """The recording has its effect."""

    def test_the_check_of_signatures_here_agrees_with_golds(self):
        for each in self.recording["exchanges"]:
            self.assertTrue(is_signed(each["request"], self.key))
            self.assertFalse(is_signed(each["request"], "another"))

    def test_reserve_refuse_and_charge(self):
        self.reserve_refuse_and_charge()

    def test_a_wrong_key_is_a_failure_of_the_bank(self):
        self.be_refused_for_a_wrong_key()

    def test_an_answer_that_is_not_golds_starts_nothing(self):
        whole = self.counter.answer
        self.counter.answer = lambda request: whole(request).replace("Status>", "Statue>")
        self.open_bank("JFACTION=DEFER")
        self.assertIn("its answer is not Gold's", self.reaches(self.cluster.submit(procs=2), "deferred")["why"])

    def test_a_charge_that_fails_in_any_way_is_kept_and_stops_no_job(self):
        whole = self.counter.answer
        failure = next(each["response"] for each in self.recording["exchanges"] if "<Code>782<" in each["response"])
        self.counter.answer = lambda request: (failure.replace("<Code>782<", "<Code>720<")
                                               if 'action="Charge"' in request else
                                               play_back(self.recording)(request) if 'action="Query"' in request else
                                               whole(request))
        self.open_bank("JFACTION=DEFER")
        self.cluster.submit(procs=2, command=["sleep", "2"])
        self.until(lambda: self.bank()["refused"] == 1, "the refusal")
        self.assertEqual((self.bank()["fault"], self.bank()["unsent"]), ("", 1))


class Configuration(HomeTest):
    def test_no_slip_in_writing_the_key_makes_it_show(self):
        for line in ("CLIENTCFG[AM:bank] CSKEY=s3cret", "CLIENTCFG[AM:bank] CSKEY s3cret", "s3cret",
                     "CLIENTCFG[AM:bank] s3cret==", "CLIENTCFG[AM:bank CSKEY=s3cret", "CLIENTCFG[other] CSKEY=s3cret",
                     "clientcfg[AM:bank] cskey = s3cret", "AMCFG[bank] CSKEY=s3cret", "AMCFG[bank] s3cret",
                     "CLIENTCFG[AM:bank] CSKEY='a s3cret"):
            (self.home.path / "maui-private.cfg").write_text(line + "\n")
            self.home.configure("AMCFG[bank] TYPE=GOLD")
            result = self.home.run("check-config")
            self.assertNotIn("s3cret", (result.stdout + result.stderr).lower(), line)

    def test_gold_without_a_key_is_a_restriction_that_is_not_applied(self):
        self.home.configure("AMCFG[bank] TYPE=GOLD")
        self.assertRegex(self.home.output("check-config"), "key is not given.*--accept-unapplied")


class InAFile(OnACluster, HomeTest):
    def test_each_event_is_a_line_in_mauis_layout(self):
        self.use(Example(self.home))
        self.cluster.submit(procs=2, account="a b\nc", command=["sleep", "1"])
        self.schedule("AMCFG[bank] TYPE=FILE APPENDMACHINENAME=TRUE\nNODECFG[DEFAULT] NODETYPE=thin")
        file = self.home.path / "am.log"
        self.until(lambda: file.exists() and "WITHDRAWAL" in file.read_text(), "the charge")
        who, what = r"ACCOUNT=a\x20b\x0ac@base SUBACCOUNT=alice RESOURCE=2", "QOS=DEFAULT REQUESTID=1 NODES=1"
        self.assertEqual(re.sub(r"DURATION=\d ", "DURATION=N ", file.read_text()).splitlines(), [
            f"RESERVE         TYPE=job {who} RESOURCETYPE=thin DURATION=600 {what}",
            f"WITHDRAWAL      TYPE=job MACHINE=base {who} PROCCRATE=1.00 RESOURCETYPE=thin DURATION=N {what}"])
