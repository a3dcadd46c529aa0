"""Compares what showstart -l says of a request with what this host's real TORQUE or OpenPBS server makes of it."""
import json
import re
import socket
import subprocess
import unittest

from live.host import account, as_user, output, product
from live.qmgr import Qmgr
from support.harness import HomeTest, free_port

TORQUE_SIZES = ("nodes=1", "nodes=1:ppn=2", "nodes=2:ppn=2", "procs=3", "mem=10mb", "nodes=1,mem=2gb")
OPENPBS_SIZES = ("select=1", "select=1:ncpus=1", "select=2", "select=3:ncpus=1", "ncpus=1", "select=1:mem=2gb",
                 "nodes=2:ppn=1", "place=free", "mem=10mb")
WALLTIMES = ("", ",walltime=00:05:00", ",walltime=01:00:00", ",walltime=01:00:01", ",walltime=30:00:00")


class Admission(HomeTest):
    def setUp(self):
        if product() not in ("TORQUE", "OpenPBS"):
            raise unittest.SkipTest("this host's qstat is not that of a PBS")
        super().setUp()
        self.is_torque = product() == "TORQUE"
        qmgr = Qmgr()
        self.addCleanup(qmgr.undo)
        default_size = {"resources_default.nodes": "2:ppn=2"} if self.is_torque else {"default_chunk.ncpus": 2}
        qmgr.add_queue("lcstaff", acl_user_enable=True, acl_users="nobody")
        qmgr.add_queue("lcshort", from_route_only=True, **{
            "resources_max.walltime": "01:00:00", "resources_min.walltime": "00:10:00", "resources_max.mem": "1gb",
            "resources_max.procct" if self.is_torque else "resources_max.ncpus": 2})
        qmgr.add_queue("lclong", **default_size, **{
            "resources_max.walltime": "24:00:00", "resources_default.walltime": "02:00:00", "resources_max.nodect": 2})
        qmgr.add_queue("lcwide", **{"resources_default.procs": 3} if self.is_torque
                       else {"resources_default.select": "3:ncpus=1"})
        qmgr.add_queue("lcentry", queue_type="Route",
                       route_destinations=f'"lcstaff,lcshort@{socket.gethostname()},lclong"')
        qmgr.set_server("default_queue", "lcentry")
        qmgr.set_server("resources_default.walltime", "00:30:00")
        self.home.configure(f"SERVERPORT {free_port()}\nSERVERMODE TEST\nRMCFG[base] TYPE=PBS\nADMIN1 root\n")
        self.home.start()

    def servers_result(self, request, flags):
        """The job's queue, walltime and processors as the daemon then reads them, or None if the server refuses it."""
        try:
            job = as_user("qsub", "-o", "/dev/null", "-e", "/dev/null", "-m", "n", "-l", request, *flags, input="true")
        except RuntimeError:
            return None
        try:
            listed = subprocess.run(["qstat", "-f", job], capture_output=True, text=True).stdout
            if not re.search(r"queue = lc(short|long|wide)", listed):
                return None
            self.home.output("wake")
            report = self.home.job(job)
            return report["class"], report["walltime"], report["procs"]
        finally:
            subprocess.run(["qdel", *(["-p"] if self.is_torque else ["-W", "force", "-x"]), job], capture_output=True)

    def lanais_result(self, request, flags):
        result = self.home.run("showstart", "--json", "-u", account().pw_name, "-l", request, *flags)
        if "the server would" in result.stdout + result.stderr:
            return None
        outlook = json.loads(result.stdout)
        return outlook["class"], outlook["estimate"]["walltime"], outlook["estimate"]["procs"]

    def test_a_request_gets_the_queue_walltime_and_size_that_the_server_gives_it(self):
        self.assertNotIn("lcentry", output("qstat"))
        queues = set()
        for size in TORQUE_SIZES if self.is_torque else OPENPBS_SIZES:
            for walltime in WALLTIMES:
                for flags in (), ("-q", "lcshort"), ("-q", "lclong"), ("-q", "lcwide"):
                    with self.subTest(size + walltime, flags=flags):
                        expected = self.servers_result(size + walltime, flags)
                        self.assertEqual(self.lanais_result(size + walltime, flags), expected)
                        queues.add(expected and expected[0])
        self.assertEqual(queues, {None, "lcshort", "lclong", "lcwide"})
