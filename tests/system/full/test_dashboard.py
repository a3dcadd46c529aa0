"""Tests the dashboard's pages in a real Chromium."""
import time

from support.browser import Browser
from support.harness import free_port
from support.fake_torque_test import FakeTorqueTest
from support.web import AS_SHOWN, HOSTILE, fetch, on_wire

PAGES = ["", "nodes", "timeline", "queue", "fairshare", "usage", "history", "alerts", "scheduler", "settings",
         "job?id=1", "node?name=node01"]


class Dashboard(FakeTorqueTest):
    def serve(self, config=""):
        port = free_port()
        self.start(f"HTTPLISTEN 127.0.0.1:{port}\n{config}")
        self.url, self.browser = f"http://127.0.0.1:{port}/", Browser(self)

    def shows(self, page, selector):
        self.browser.open(f"{self.url}#/{page}")
        return self.browser.texts(selector)

    def busy_cluster(self):
        used = {"resources_used.cput": "9", "resources_used.mem": "1gb"}
        jobs = [self.server.submit(f"nodes={nodes}:ppn=8,walltime={walltime}", Job_Name=on_wire(name),
                                   Account_Name=on_wire(name), start_count="5", **used)
                for name, nodes, walltime in zip(HOSTILE, (2, 1, 4, 4), (1800, 60, 900, 900))]
        self.serve("DASHBOARDOPEN TRUE\nDASHBOARDHOSTTRIM node\nRMPOLLINTERVAL 1\nQUEUESAMPLEINTERVAL 1\n"
                   "JOBSAMPLEINTERVAL 1\nNODESAMPLEINTERVAL 1\nALERTINTERVAL 1\nALERTCFG[flap] WHEN=JOBFLAPPING\n"
                   "FSPOLICY DEDICATEDPS\nUSERCFG[alice] FSTARGET=40\nPERFMONPERIOD 1\nDASHBOARDMINREFRESH 30")
        self.reaches(jobs[1], "running")
        time.sleep(3)
        self.server.delete(jobs[1])
        self.reaches(jobs[1], "finished")

    def test_each_page_shows_the_cluster_with_names_escaped(self):
        self.busy_cluster()
        self.assertEqual(self.shows("", ".figure b")[:3], ["50%", "1", "2"])
        self.assertGreaterEqual(len(self.browser.texts("path.line")), 4)
        self.assertEqual(self.browser.texts("[aria-label=Refresh] option"), ["Every 30s", "Every 1m", "Every 5m"])
        self.assertEqual([text[:2] for text in self.shows("nodes", ".tile")], ["01", "02", "03", "04"])
        self.assertEqual([len(self.shows("timeline", f".block.{kind}")) for kind in ("running", "reserved")], [2, 4])
        self.assertEqual(self.shows("queue", "td:nth-child(2)"), [AS_SHOWN[0], *AS_SHOWN[2:]])
        self.assertIn("waiting for the nodes that are reserved for it", self.browser.texts("td.prose"))
        self.assertEqual(self.shows("fairshare", "td"), ["alice", "", "100.0%", "40.0%"])
        self.assertEqual(self.shows("usage?by=project", "td:first-child"), ["=1+1"])
        self.assertIn(f"{AS_SHOWN[0]}: it has been started", "".join(self.shows("alerts", "td")))
        self.assertEqual(self.shows("history?q=%3Cscript&type=job", ".badge:not(nav *)"), ["submitted"])
        self.assertIn("queue_queries", self.shows("scheduler", "td"))
        self.assertIn("LOGDIR", self.shows("settings", "td"))
        self.assertIn(AS_SHOWN[0], self.shows("job?id=1", "dd"))
        self.assertEqual(self.browser.texts("h2"), ["Why", "Processors", "Memory", "Events"])
        self.assertGreaterEqual(len(self.browser.texts("path.line")), 3)
        self.assertTrue(self.shows("node?name=node01", "path.line"))
        self.assertIn("with exit status 271", self.shows("job?id=2", ".why")[0])
        self.assertEqual(self.browser.value("document.scripts.length"), 1)
        self.assertEqual(self.browser.console_messages(), [])
        self.assertEqual(self.shows("job?id=%3Cb%3Ex", ".notice"), ["Cannot locate job '<b>x'."])

    def test_each_page_fits_a_phone_in_light_and_dark_and_needs_nothing_from_outside(self):
        self.busy_cluster()
        backgrounds = set()
        for scheme in ("light", "dark"):
            self.browser.emulate_screen(375, 700, scheme)
            for page in PAGES:
                self.assertEqual(self.shows(page, "#page > .notice.red"), [], page)
                self.assertLessEqual(self.browser.value("document.documentElement.scrollWidth"), 375, page)
            backgrounds.add(self.browser.value("getComputedStyle(document.body).backgroundColor"))
        self.assertEqual(len(backgrounds), 2)
        self.assertEqual(self.browser.console_messages(), [])
        fetched = self.browser.value("performance.getEntriesByType('resource').map(each => each.name)")
        self.assertEqual([url for url in fetched if not url.startswith(self.url)], [])

    def test_a_user_searches_filters_turns_pages_exports_and_opens_a_job(self):
        for number in range(120):
            self.server.submit("nodes=1", hold=number > 0, euser="bob" if number % 2 else "alice")
        self.serve("DASHBOARDMINREFRESH 1")
        self.reaches("1", "running")
        self.assertEqual(self.shows("", "nav a"), ["Overview", "Nodes", "Timeline", "Queue"])
        browser = self.browser
        browser.perform("nav a[href='#/queue']", "click")
        browser.perform("input", "value", text="ALI")
        self.until(lambda: browser.texts("footer span") == ["1 to 50 of 60"], "the search")
        browser.perform("[aria-label=state] [value=held]", "click")
        browser.perform("footer button:last-of-type", "click")
        self.assertEqual(browser.texts("footer span"), ["51 to 59 of 59"])
        self.assertEqual(fetch(browser.value("document.querySelector('footer a').href"))[2].count("\n"), 60)
        browser.perform("td a", "click")
        self.assertEqual(browser.texts("h1, .why"), ["Job 103", "held in PBS; qrls lifts that"])
        self.home.stop()
        self.until(lambda: "does not answer" in "".join(browser.texts("#notices")), "the notice")
