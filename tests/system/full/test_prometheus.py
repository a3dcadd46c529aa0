"""Tests the metrics, the shipped alert rules and the Grafana dashboard's queries with a real Prometheus."""
import contextlib
import json
import re
import subprocess
import urllib.parse

from support.harness import FIXTURES, ROOT, free_port
from support.programs import find, serve
from support.fake_torque_test import FakeTorqueTest
from support.web import AS_SHOWN, HOSTILE, fetch, on_wire

RULES = ROOT / "contrib/monitoring/prometheus-rules.yml"


class Prometheus(FakeTorqueTest):
    def setUp(self):
        super().setUp()
        self.server.nodes["node01"]["status"] += ",loadave=1,totmem=20971520kb,availmem=19922944kb,gres=heat:61"
        for name in HOSTILE:
            self.server.queues[on_wire(name)] = self.server.queues["batch"]
            job = self.server.submit("nodes=1,walltime=600", queue=on_wire(name),
                                     **{"resources_used.cput": "1", "resources_used.mem": "1gb"})
        self.target = f"127.0.0.1:{free_port()}"
        self.start(f"HTTPLISTEN {self.target}\nJOBMETRICS TRUE\nNODEMETRICS TRUE\nALERTCFG[idle] WHEN=NODEIDLE")
        self.reaches(job, "running")

    def promtool(self, *words, stdin=""):
        result = subprocess.run([find("promtool"), *words], input=stdin, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_promtool_passes_the_metrics_and_the_rules(self):
        page = fetch(f"http://{self.target}/metrics")[2]
        self.promtool("check", "metrics", stdin=page)
        self.promtool("check", "rules", RULES)
        self.promtool("test", "rules", FIXTURES / "prometheus-rules-test.yml")
        names = set(re.findall(r"^# TYPE (\w+)", page, re.MULTILINE))
        self.assertLessEqual(set(re.findall(r"lanai_\w+", RULES.read_text().replace("_bucket", ""))), names)
        manual = (ROOT / "docs/monitoring.md").read_text()
        self.assertEqual([name for name in names if f"`{name.removeprefix('lanai_')}`" not in manual], [])

    def test_it_scrapes_the_daemon_and_answers_each_of_grafanas_queries(self):
        (self.home.path / "prometheus.yml").write_text(json.dumps({
            "global": {"scrape_interval": "1s"}, "rule_files": [str(RULES)],
            "scrape_configs": [{"job_name": "lanai", "static_configs": [{"targets": [self.target]}]}]}))
        address = f"127.0.0.1:{free_port()}"
        serve(self, "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=series",
              f"--web.listen-address={address}")

        def query(expression):
            with contextlib.suppress(OSError, ValueError):
                answer = fetch(f"http://{address}/api/v1/query?query={urllib.parse.quote(expression)}")[2]
                return json.loads(answer)["data"]["result"]
        running = self.until(lambda: query('lanai_jobs{state="running"} == 1'), "a scrape")
        self.assertCountEqual([each["metric"]["class"] for each in running], AS_SHOWN)
        for panel in json.loads((ROOT / "contrib/monitoring/grafana-dashboard.json").read_text())["panels"]:
            for target in panel["targets"]:
                self.until(lambda: query(target["expr"].replace("$instance", self.target)), target["expr"])
