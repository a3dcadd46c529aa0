"""Tests the HTTPLISTEN port: the metrics, and which of the dashboard's data is open to whom."""
import csv
import io
import json
import socket
import time

from support.harness import free_port
from support.fake_torque_test import FakeTorqueTest
from support.web import AS_SHOWN, HOSTILE, fetch, on_wire, series


class WebTest(FakeTorqueTest):
    def serve(self, config=""):
        self.port = free_port()
        self.start(f"HTTPLISTEN 127.0.0.1:{self.port}\n{config}")
        self.home.output("showq")

    def get(self, path, **options):
        return fetch(f"http://127.0.0.1:{self.port}{path}", **options)

    def data(self, path):
        status, _, text = self.get("/data/" + path)
        self.assertEqual(status, 200, text)
        return json.loads(text)


class Metrics(WebTest):
    def test_the_metrics_give_the_state_of_the_cluster(self):
        self.server.nodes["node04"]["state"] = "down"
        self.server.nodes["node01"]["status"] += (",loadave=0.25,totmem=20971520kb,availmem=19922944kb,"
                                                  "gres=temperature:61.5+scratch:2gb+colour:red+temperature:3")
        running = self.server.submit("nodes=node01:ppn=8,walltime=600", **{"resources_used.mem": "1gb"})
        self.server.submit("nodes=3:ppn=8,walltime=100", qtime=str(int(time.time()) - 4 * 86400), hold=True)
        self.server.submit("nodes=1", after="77.head", queue='a"b')
        self.server.submit("nodes=3:ppn=8,walltime=100")
        self.serve("NODEMETRICS TRUE\nSRCFG[kept] PERIOD=INFINITY HOSTLIST=node02 USERLIST=alice")
        self.reaches(running, "running")
        wanted = {'nodes{state="down"}': 1, 'nodes{state="busy"}': 1, "up_slots": 24, "active_slots": 8,
                  'jobs{state="running",class="batch"}': 1, 'jobs{state="held",class="a\\"b"}': 1,
                  'jobs{state="deferred",class="batch"}': 0, 'reserved_slots{kind="job"}': 24,
                  'reserved_slots{kind="standing"}': 8, 'backlog_seconds{class="batch"}': 2400,
                  'sick_jobs{cause="waiting"}': 1, 'sick_jobs{cause="dependency"}': 1, "starts_total": 1,
                  'node_load{node="node01"}': 0.25, 'node_free_memory_bytes{node="node01"}': 15 * 2**30,
                  'node_load_index{node="node01",index="temperature"}': 61.5, 'node_load{node="node04"}': None,
                  'node_load_index{node="node01",index="scratch"}': 2**31, 'manager_up{manager="base"}': 1,
                  'job_memory_bytes{job_id="1",user="alice"}': None}
        found = series(self.get("/metrics")[2])
        self.assertEqual({name: found.get("lanai_" + name) for name in wanted}, wanted)
        self.assertGreater(found["lanai_response_duration_seconds_count"], 1)
        self.home.output("changeparam", "JOBMETRICS", "TRUE")
        self.assertEqual(series(self.get("/metrics")[2])['lanai_job_memory_bytes{job_id="1",user="alice"}'], 2**30)

    def test_the_port_follows_the_configuration_and_a_port_in_use_stops_no_job(self):
        with socket.create_server(("127.0.0.1", 0)) as other:
            self.port = other.getsockname()[1]
            self.start(f"HTTPLISTEN 127.0.0.1:{self.port}")
            self.reaches(self.server.submit("nodes=1"), "running")
            self.assertIn("there is no dashboard", self.home.log())
        self.reload()
        self.until(lambda: "the metrics are at" in self.home.log(), "the port")
        self.assertEqual(self.get("/metrics")[0], 200)
        self.home.configure(self.server.config)
        self.reload()

        def is_closed():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) != 0
        self.until(is_closed, "the port to close")


class DashboardData(WebTest):
    def test_without_dashboardopen_it_shows_only_what_any_user_may_see(self):
        job = self.server.submit("nodes=1", hold=True, Job_Name="secret")
        self.server.nodes["node01"]["note"] = "secret"
        self.serve()
        for path in ("site", "overview", "jobs", "jobs?format=csv", "job?id=1", "nodes", "node?name=node01",
                     "timeline"):
            status, _, text = self.get("/data/" + path)
            self.assertEqual((path, status, "secret" in text), (path, 200, False))
        self.assertEqual((self.data("jobs?q=secret")["total"], self.data("job?id=1")["why"]), (0, ""))
        closed = ("events", "fairshare", "usage", "alerts", "load", "paths")
        self.assertEqual({self.get("/data/" + path)[0] for path in closed}, {403})
        self.home.output("changeparam", "DASHBOARDOPEN", "TRUE")
        self.assertEqual({self.get("/data/" + path)[0] for path in closed}, {200})
        self.assertEqual(self.data("job?id=1")["why"], self.home.job(job)["why"])

    def test_it_changes_nothing_and_has_no_route_of_the_api(self):
        self.serve("DASHBOARDOPEN TRUE")
        self.assertEqual([self.get("/v1/jobs")[0], self.get("/../maui.cfg")[0], self.get("/data/jobs?offset=-1")[0],
                          self.get("/data/jobs", method="DELETE")[0], self.get("/v1/holds", data=b"{}")[0]],
                         [404, 404, 400, 405, 413])
        self.assertIn("script-src 'self'", self.get("/")[1]["Content-Security-Policy"])

    def test_exports_are_bounded_and_escape_names(self):
        for name in [*HOSTILE, "fifth"]:
            self.server.submit("nodes=1", hold=True, Job_Name=on_wire(name))
        self.serve("DASHBOARDOPEN TRUE\nDASHBOARDMAXROWS 4\nDASHBOARDMAXZOOM 1:00:00")
        _, headers, text = self.get("/data/jobs?format=csv&state=held")
        self.assertEqual([row["name"] for row in csv.DictReader(io.StringIO(text))],
                         ["'=1+1" if name == "=1+1" else name for name in AS_SHOWN])
        self.assertIn("jobs-first-4.csv", headers["Content-Disposition"])
        timeline = self.data("timeline?span=999999")
        self.assertEqual(timeline["end"] - timeline["start"], 3600)

    def test_the_timeline_shows_the_hole_before_a_reservation(self):
        running = self.server.submit("nodes=3:ppn=8,walltime=1800")
        self.server.submit("nodes=4:ppn=8,walltime=900")
        self.serve()
        self.reaches(running, "running")
        timeline = self.data("timeline")
        taken = [sum(step) for step in zip(*timeline["profile"].values())]
        self.assertEqual((timeline["up_slots"], [taken[step] for step in (0, 200, 300, 400)]), (32, [24, 24, 32, 0]))
        self.assertCountEqual([len(track["blocks"]) for track in timeline["tracks"]], [2, 2, 2, 1])

    def test_each_configured_path_is_checked(self):
        (self.home.path / "plain").write_text("")
        self.serve("DASHBOARDOPEN TRUE\nTOOLSDIR .\nFEEDBACKPROGRAM plain\nSTATDIR plain\n"
                   "ALERTCFG[x] WHEN=NODEIDLE PROGRAM=missing")
        rows = self.data("paths")["rows"]
        self.assertEqual({row[1]: row[4] for row in rows if row[0] == "fault"},
                         {"STATDIR": "it is not a folder to write in", "FEEDBACKPROGRAM": "Permission denied",
                          "ALERTCFG[x] PROGRAM": "No such file or directory"})
        self.assertIn(["good", "RMCFG[base] AUTHSOCKET"], [row[:2] for row in rows])
