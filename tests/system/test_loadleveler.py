"""Tests the LoadLeveler adapter against the fake library and central manager."""
import os
import subprocess

from support.contract import OnACluster
from support.harness import BUILD, ROOT, HomeTest
from support.fake_loadleveler import LoadLeveler, machine, resources

P1, P2 = "p1.example.org", "p2.example.org"


class OnTheFake(OnACluster, HomeTest):
    def setUp(self):
        super().setUp()
        self.use(LoadLeveler(self.home.path))

    def starts(self):
        return [call[1:] for call in self.cluster.calls if call[0] == "start"]

    def test_each_way_to_lay_out_tasks(self):
        self.schedule()
        for asked, tasks in (({"StepTaskGeometry": "{(0,1,2)(3)}"}, [1, 3]), ({"StepTotalTasksRequested": 5}, [2, 3]),
                             ({"StepTotalTasksRequested": 7, "StepBlocking": 4}, [3, 4]),
                             ({"StepTotalTasksRequested": 3, "StepBlocking": -1}, [3])):
            job = self.cluster.submit(procs=0, nodes=2, **asked)
            self.assertEqual(sorted(self.runs(job).values()), tasks, asked)
            self.home.output("canceljob", job)

    def test_a_class_runs_only_in_its_slots(self):
        self.cluster.machines = [machine(P1, MachineConfiguredClassList=["batch(4)", "debug"]),
                                 machine(P2, MachineConfiguredClassList=["debug"], MachineDrainClassList=["debug"])]
        first, second = (self.cluster.submit(StepJobClass="debug") for _ in range(2))
        self.schedule()
        self.assertEqual(self.runs(first), {P1: 1})
        self.assertIn("debug-slots", self.reaches(second, "reserved")["why"])

    def test_requirements_choose_machines_and_what_is_not_understood_is_named(self):
        self.cluster.machines[0].update(MachineFeatureList=["fast"], MachineRealMemory64=16384)
        self.schedule()
        for text in ('(Arch == "R6000") && (Feature == "fast")', "Memory > 8192", '((Machine == {"p1" "p9"}))'):
            self.assertEqual(self.runs(self.cluster.submit(requirements=text)), {P1: 1}, text)
        odd = self.cluster.submit(requirements='(OpSys == "Linux") && ((Pool == 1) || (Pool == 2))')
        self.assertIn("ACCEPTUNAPPLIED job.requirements", self.reaches(odd, "blocked")["why"])
        self.home.output("changeparam", "ACCEPTUNAPPLIED", "job.requirements")
        why = self.reaches(odd, "deferred")["why"]
        self.assertIn("an operating system other than Linux", why)
        self.assertIn("does not apply its requirement (Pool == 1) || (Pool == 2)", why)

    def test_consumable_and_floating_resources_are_used_up(self):
        self.cluster.machines = [machine(P1, {"ConsumableCpus": 8, "ConsumableMemory": 1000})]
        self.cluster.cluster["ClusterGetFirstResource"] = resources({"spice": 2})
        first = self.cluster.submit(procs=2, needs={"ConsumableCpus": 3, "ConsumableMemory": 400, "spice": 1})
        self.schedule()
        self.assertEqual(self.reaches(first, "running")["nodes"], {P1: 6})
        self.assertEqual(self.cluster.hosts(first), {P1: 2})
        self.assertIn("2 spice", self.reaches(self.cluster.submit(needs={"spice": 1}), "reserved")["why"])
        self.assertIn("memory", self.reaches(self.cluster.submit(needs={"ConsumableMemory": 300}), "idle")["why"])

    def test_an_adapter_request_is_passed_on_and_may_take_the_machine(self):
        job = self.cluster.submit(procs=2, StepGetFirstAdapterReq=[{
            "AdapterReqTypeName": "sn_all", "AdapterReqProtocol": "mpi", "AdapterReqMode": "US",
            "AdapterReqInstances": 2, "AdapterReqUsage": 1}])
        self.schedule()
        (host,) = self.runs(job)
        self.assertEqual(self.starts(),
                         [([9, "head.example.org", 1, 0], [host] * 2, [["sn_all", "mpi", "US", 1, 2, 1]])])
        self.assertNotIn(host, self.runs(self.cluster.submit()))

    def test_states_that_may_not_start_do_not(self):
        jobs = [self.cluster.submit(StepState=state, StepHoldType=2 * (state == 17))
                for state in range(1, 24) if state != 3]
        self.schedule()
        self.runs(self.cluster.submit())
        self.assertEqual(len(self.starts()), 1)
        self.assertIn("a manager lifts with: llhold -r head.16.0", self.home.job(jobs[15])["why"])
        self.assertIn("its state is 23", self.home.job(jobs[-1])["why"])

    def test_every_error_code_has_a_message(self):
        self.schedule()
        self.home.output("schedctl", "-s")
        job = self.cluster.submit()
        for code in (*range(-1, -16, -1), -20, -26, -45, -48):
            if code in (-2, -6):
                continue
            self.cluster.start_faults = [code]
            self.home.output("runjob", "-c", job)
            said = self.home.run("runjob", "-f", job).stderr
            self.assertRegex(said, rf"refused: rc: {code}, msg: '(?!not a known)")
        self.cluster.start_faults = [-6]
        self.assertIn("not known whether", self.home.run("runjob", "-f", job).stderr)

    def test_an_unreachable_central_manager_is_not_taken_for_an_empty_queue(self):
        job = self.cluster.submit()
        self.schedule()
        self.runs(job)
        self.cluster.query_fault = -9
        self.until(lambda: "cannot connect to the central manager" in self.home.run("showq").stderr, "the fault")
        self.assertIn("Active Jobs: 1", self.home.output("showq"))

    def test_the_submit_filter_passes_the_job_on_and_wakes_the_scheduler(self):
        self.schedule("RMPOLLINTERVAL 1:00:00")
        self.home.output("showq")
        job, text = self.cluster.submit(), "# @ class = batch\n# @ queue\n"
        result = subprocess.run([ROOT / "contrib/loadleveler-submit-filter"], input=text, capture_output=True,
                                text=True, env={**os.environ, "MAUIHOMEDIR": self.home.path, "LANAI": BUILD / "lanai",
                                                "LANAI_WAKE_DELAY": "0"})
        self.assertEqual((result.returncode, result.stdout), (0, text))
        self.becomes(job, "running")
