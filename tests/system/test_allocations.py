"""Tests the allocation managers: Gold, played back from a recording, and AMCFG TYPE=FILE."""
import json
import re

from support.clusters import Example
from support.contract import OnACluster
from support.gold import RECORDING, GoldProxy, GoldScenario, is_signed, play_back
from support.harness import HomeTest


class OnTheRecording(GoldScenario, HomeTest):
    def setUp(self):
        super().setUp()
        self.recording = json.loads(RECORDING.read_text())
        self.key = self.recording["key"]
        self.proxy = GoldProxy(play_back(self.recording))
        self.addCleanup(self.proxy.close)

    def deposit(self, project, amount):
        """Does nothing: the recorded replies already reflect the deposit."""

    def test_is_signed_accepts_the_requests_that_gold_accepted(self):
        for each in self.recording["exchanges"]:
            self.assertTrue(is_signed(each["request"], self.key))
            self.assertFalse(is_signed(each["request"], "another"))

    def test_reserve_refuse_and_charge(self):
        self.reserve_refuse_and_charge()

    def test_a_wrong_key_defers_jobs_with_bankfailure(self):
        self.check_wrong_key_is_refused()

    def test_an_answer_that_is_not_golds_starts_nothing(self):
        whole = self.proxy.answer
        self.proxy.answer = lambda request: whole(request).replace("Status>", "Statue>")
        self.start_with_gold("JFACTION=DEFER")
        self.assertIn("its answer is not Gold's", self.reaches(self.cluster.submit(procs=2), "deferred")["why"])

    def test_a_charge_that_fails_in_any_way_is_kept_and_stops_no_job(self):
        whole = self.proxy.answer
        failure = next(each["response"] for each in self.recording["exchanges"] if "<Code>782<" in each["response"])
        self.proxy.answer = lambda request: (failure.replace("<Code>782<", "<Code>720<")
                                             if 'action="Charge"' in request else
                                             play_back(self.recording)(request) if 'action="Query"' in request else
                                             whole(request))
        self.start_with_gold("JFACTION=DEFER")
        self.cluster.submit(procs=2, command=["sleep", "2"])
        self.until(lambda: self.gold_status()["refused"] == 1, "the refusal")
        self.assertEqual((self.gold_status()["fault"], self.gold_status()["unsent"]), ("", 1))


class Configuration(HomeTest):
    def test_check_config_never_prints_the_key_even_from_a_malformed_line(self):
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
