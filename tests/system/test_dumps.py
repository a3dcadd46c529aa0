"""Tests that plan and simulate read saved OpenPBS listings, both as plain text and as the invalid JSON that qstat
prints."""
import json

from support.harness import FIXTURES, HomeTest, run

NODES = """\
a
     Mom = a
     state = free
     resources_available.host = a
     resources_available.ncpus = 8
"""
JOB = """\
Job Id: 1.head
    Job_Owner = ann@head
    job_state = Q
    queue = workq
    qtime = Fri Dec 25 10:00:00 2026
    Variable_List = A=1,BASH_FUNC_f%%=() {
foo = bar
},B=2
    Resource_List.ncpus = 6
    Resource_List.select = 2
"""
JSON_JOB = """\
{
    "pbs_version":"23.06.06",
    "Jobs":{
        "1.head":{
            "Job_Owner":"ann@head",
            "job_state":"Q",
            "qtime":"Fri Dec 25 10:00:00 2026",
            "Variable_List":{
                "A":005,
                "B":.5,
                "C":"x\\,y",
                "D":"ends in\\"
            },
            "Resource_List":{
                "select":"2:ncpus=3"
            }
        }
    }
}
"""


class Dumps(HomeTest):
    def file(self, name, text):
        (self.home.path / name).write_bytes(text.encode())
        return self.home.path / name

    def plan(self, nodes, jobs):
        return run("plan", "--json", "--config", "/dev/null", "--nodes", self.file("nodes", nodes),
                   "--jobs", self.file("jobs", jobs))

    def test_plain_and_faulty_json_listings_give_the_same_start_with_either_line_end(self):
        for jobs in (JOB, JSON_JOB):
            for end in ("\n", "\r\n"):
                result = self.plan(NODES.replace("\n", end), jobs.replace("\n", end))
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual(json.loads(result.stdout)["jobs"][0]["nodes"], {"a": 6})

    def test_a_listing_of_hosts_in_place_of_vnodes_is_refused_with_the_remedy(self):
        self.assertIn("pbsnodes -av", self.plan(NODES + "     sharing = <various>\n", JOB).stderr)

    def test_a_replay_on_openpbs_nodes_names_a_partition_and_frees_a_busy_vnode(self):
        nodes = NODES + "     max_running = 1\n     jobs = 7.head/0\n\n" + \
            NODES.replace("= a", "= b").replace("a\n", "b\n", 1) + "     partition = p1\n"
        self.home.configure("")
        result = run("simulate", "--config", self.home.path / "maui.cfg", "--nodes", self.file("nodes", nodes),
                     "--trace", FIXTURES / "openpbs/accounting.log")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(" ".join(result.stdout.split()), "1 node with 8 processors.*not applied: .*partition")
