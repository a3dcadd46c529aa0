"""Tests in a real Chromium that the dashboard never misleads, on a cluster whose nodes report load and odd states."""
import csv
import getpass
import json
import re
import signal
import time

from support.dashboard import ago, give_proxy_a_secret
from support.dashboard_in_browser import BrowserTest

OPEN = "DASHBOARDOPEN TRUE\n"
EVENT = "INSERT INTO events VALUES (NULL, ?, 'job', ?, ?, ?, ?)"


class OddCluster(BrowserTest):
    def setUp(self):
        super().setUp()
        self.server.nodes.update({"node05": {"np": "8", "state": "busy", "status": "loadave=20"},
                                  "node06": {"np": "8", "state": "offline"}, "node07": {"np": "8", "state": "down"},
                                  "node08": {"np": "8", "status": "loadave=7.5"}})


class Timeline(OddCluster):
    def test_each_reservation_is_visible_and_the_free_processors_are_showbfs(self):
        self.run_job("node01", 8, euser="bob")
        self.run_job("node02", 4, euser="bob")
        self.serve(OPEN + "NODECFG[node08] MAXLOAD=6\nSRCFG[under] PERIOD=INFINITY HOSTLIST=node0[12] USERLIST=bob")
        self.home.output("setres", "-n", "first", "-s", "+00:10:00", "-d", "00:30:00", "node03")
        self.home.output("setres", "-n", "second", "-s", "+00:20:00", "-d", "00:30:00", "node03")
        free = json.loads(self.home.output("showbf", "-A", "--json"))["windows"][0]["procs"]
        self.assertEqual((free, self.shows("timeline", "#free-now")), (16, ["16 processors"]))

        def is_on_top(node, reservation):
            return self.browser.value(f"""(shape => {{
                shape.scrollIntoView({{block: 'center'}});
                const {{x, y, width, height}} = shape.getBoundingClientRect();
                return height > 5 && document.elementFromPoint(x + width / 2, y + height / 2) === shape;
              }})(document.querySelector('.track[data-key={node}] [data-key^="reservation {reservation}"] rect'))""")
        for place in (("node01", "under"), ("node02", "under"), ("node03", "first"), ("node03", "second")):
            self.assertTrue(is_on_top(*place), place)
        for node in ("node05", "node06", "node07", "node08"):
            whole, withheld = (self.box(f".track[data-key={node}] .{use}") for use in ("free", "unavailable"))
            self.assertEqual(withheld, whole, node)
        self.assertEqual(self.browser.texts(".track[data-key=node04] :is(.unavailable, .reservation)"), [])
        self.assertEqual(self.cells("reservations", "kind"), ["standing", "administrative", "administrative"])
        self.assertEqual(self.cells("node?name=node03", "reservation"), ["first.0", "second.0"])


class Outage(OddCluster):
    def test_a_frozen_daemon_is_noticed_within_ten_seconds_and_the_page_recovers(self):
        for _ in range(50):
            self.server.submit("nodes=1", hold=True)
        self.serve("DASHBOARDMINREFRESH 300")
        self.shows("queue", "td")
        self.browser.value("scrollTo(0, 900)")
        self.home.process.send_signal(signal.SIGSTOP)
        # The page's own timers measure the ten seconds, so a slow test machine delays both alike.
        banner = self.browser.call("/execute/async", args=[], script="setTimeout(() => "
                                   "arguments[0](document.getElementById('outage').textContent), 10000)")
        self.assertIn("The scheduler does not answer.", banner)
        self.assertRegex(self.browser.texts("#freshness")[0], r"Cluster as of \d{4}-.* UTC \((9|\d\d)s ago\)")
        self.assertGreater(self.browser.value("scrollY"), 500)
        for selector in ("#outage", "#freshness"):
            self.assertTrue(0 <= self.box(selector)["top"] < 100, selector)
        self.home.process.send_signal(signal.SIGCONT)
        self.until(lambda: self.browser.texts("#outage") == [""], "the recovery")

    def test_a_stopped_daemon_leaves_no_page_under_another_address_and_exports_nothing(self):
        self.server.submit("nodes=1", hold=True)
        self.serve("DASHBOARDMINREFRESH 300")
        self.shows("queue", "td")
        self.home.stop()
        self.browser.perform("a.export", "click")
        self.eventually("#outcome", "Nothing was exported. The scheduler does not answer.")
        for page, title in (("queue?state=running", "Queue"), ("nodes", "Nodes")):
            self.assertEqual(self.shows(page, "h1, #page"),
                             [title, "This page will be shown when the scheduler answers."])
        self.assertIn("does not answer", self.browser.texts("#outage")[0])
        self.home.start()
        self.until(lambda: len(self.browser.texts("a.tile")) == 8 and self.browser.texts("#outage") == [""], "the page")


class Figures(OddCluster):
    def test_times_are_in_the_schedulers_zone_with_its_name_and_the_year(self):
        self.home.environment["TZ"] = "CET-1CEST,M3.5.0,M10.5.0/3"
        self.serve(OPEN)
        year = time.gmtime().tm_year
        self.add_to_history(EVENT.replace("?", "unixepoch(?)", 1),
                            [(f"{year}-{month}-15 12:00", "started", "7", "ann", "") for month in ("01", "07")])
        self.browser.devtools("Emulation.setTimezoneOverride", timezoneId="Asia/Tokyo")
        self.assertEqual(self.cells("history?job=7&sort=time", "time"),
                         [f"{year}-01-15 13:00:00 CET", f"{year}-07-15 14:00:00 CEST"])

    def test_a_long_backlog_has_its_length_and_a_rough_estimate_says_so(self):
        self.server.nodes = {"node01": {"np": "1"}}
        self.run_job("node01", 1)
        for _ in range(5010):
            last = self.server.submit("nodes=1,walltime=3600", quietly=True)
        self.serve(OPEN)
        self.assertEqual(self.shows("", ".figure b")[4], "208d 18h")
        self.assertIn("rough estimate", self.home.output("showstart", last))
        self.assertIn("A rough estimate", self.shows(f"job?id={last}", ".remark")[0])

    def test_a_waiting_jobs_page_has_its_start_range(self):
        self.server.nodes = {"node01": {"np": "100"}}
        self.serve(OPEN)
        blocker = self.server.submit("nodes=1:ppn=100,walltime=3600")
        self.reaches(blocker, "running")
        jobs = [self.server.submit("nodes=1,walltime=600") for _ in range(101)]
        self.reaches(jobs[-1], "idle")
        self.assertNotIn("Probably by", "".join(self.shows(f"job?id={jobs[-1]}", "main")))
        self.home.output("canceljob", blocker)
        self.reaches(jobs[-2], "running")
        self.browser.open(f"{self.url}/#/queue")
        self.shows(f"job?id={jobs[-1]}", "main")
        self.eventually("main", "9 times in 10 by")

    def test_an_axis_label_is_whole(self):
        self.serve(OPEN + "QUEUESAMPLEINTERVAL 0")
        self.assertIn("as QUEUESAMPLEINTERVAL is 0", self.shows("", ".empty")[0])
        self.add_to_history("INSERT INTO scheduler_samples VALUES (?, '', 123456, 1.2, 0.0012, 0.1)",
                            [(int(ago(seconds)),) for seconds in (60, 120)])
        self.assertEqual(self.shows("scheduler", "[data-key=Pass] .level"),
                         ["0 ms", "300 ms", "600 ms", "900 ms", "1.2 s"])
        self.assertGreaterEqual(self.browser.value(
            "Math.min(...[...document.querySelectorAll('.level')].map(each => each.getBBox().x))"), 0)


class Filters(OddCluster):
    def test_users_classes_and_ids_are_matched_whole(self):
        self.server.last_id = 14999
        self.run_job("node01", 4, euser="ann")
        self.run_job("node02", 8, euser="joanna", queue="unlisted")
        self.server.last_id = 150000
        self.server.submit("nodes=1", hold=True, euser="joanna", array=2)
        self.serve(OPEN)
        for query, jobs in (("user=ann", ["15000"]), ("q=ann", ["15000"]), ("q=15000.head", ["15000"]),
                            ("q=15000", ["15000"]), ("q=150001", ["150001[1]", "150001[2]"]),
                            ("class=unlisted", ["15001"])):
            self.assertEqual(self.cells(f"queue?{query}", "job"), jobs, query)
        self.assertEqual(self.browser.texts("[aria-label=Class] option"), ["Any class", "batch", "unlisted"])
        self.shows("queue?q=15000", "td")
        self.browser.perform("td[data-key=user] a", "click")
        self.assertEqual(self.browser.value("location.hash"), "#/queue?user=ann")
        self.assertIn("ann", self.shows("job?id=15000.head", "dd"))
        self.assertEqual(self.shows("?class=unlisted", ".figure:nth-child(-n+4)"),
                         ["Used by unlisted17%8 of 48 processors, 0 of 2 GPUs", "Running in unlisted1jobs",
                          "Eligible in unlisted0jobs",
                          "Blocked or held in unlisted0jobs"])

    def test_history_searches_all_that_is_kept_and_exports_what_it_shows(self):
        self.serve(OPEN)
        long_ago = int(ago(30 * 86400))
        day = time.strftime("%Y-%m-%d", time.gmtime(long_ago))
        self.add_to_history(EVENT, [(long_ago, "submitted", "17", "ann", "needle"),
                                    *((long_ago + 86400 + each, "submitted", str(100 + each), "joanna", "hay")
                                      for each in range(12_000))])
        for query in ("job=17", "job=17.head", "q=17", "q=NEEDLE", "user=ann", f"from={day}&to={day}"):
            self.assertEqual(self.cells(f"history?{query}", "about"), ["17"], query)
        self.assertEqual(self.cells("history?node=node07", "type"), ["node"])
        self.assertEqual(self.shows("history", "footer span"), ["1 to 50 of more than 10,000"])
        self.assertEqual(self.cells("history?user=joanna&offset=11950", "about")[-1], "100")
        shown = self.cells("history?q=hay&sort=-about", "about")
        exported = [row["about"] for row in csv.DictReader(self.download().read_text().splitlines())]
        self.assertEqual((len(exported), exported[:50]), (12_000, shown))

    def test_usage_has_any_range_two_groupings_a_total_and_a_named_export(self):
        self.run_job("node01", 2, started=1800)
        self.serve(OPEN)
        self.add_usage(("2026-10-31", "ann", "lab", "", 100), ("2026-11-01", "ann", "lab", "", 6),
                       ("2026-11-30", "bob", "lab", "", 2), ("2026-12-01", "bob", "lab", "", 100))
        self.assertEqual(self.shows("usage?from=2026-11-01&to=2026-11-30&by=group,user",
                                    "td:is([data-key=group], [data-key=user], [data-key=proc_hours])"),
                         ["lab", "ann", "6", "lab", "bob", "2", "", "8"])
        file = self.download()
        self.assertEqual(file.name, "usage-2026-11-01-to-2026-11-30-by-group-user.csv")
        self.assertEqual([(row["user"], row["from"], row["to"])
                          for row in csv.DictReader(file.read_text().splitlines())],
                         [(user, "2026-11-01", "2026-11-30") for user in ("ann", "bob")])
        self.shows("usage", "h2")
        self.browser.perform("[aria-label=Range] [value='Since 7 days ago']", "click")
        self.assertEqual(re.findall(r"[\d-]{10}", self.browser.texts("h2")[0]),
                         re.findall(r"[\d-]{10}", self.home.output("report", "--from", "7d").splitlines()[0]))
        self.assertRegex(self.browser.texts(".note")[0], r"leaves out 1 running job, with 1\.0 processor hours")
        self.assertIn("no setting 'days'", self.shows("usage?days=7", "#page .notice")[0])


class Reasons(OddCluster):
    def test_settings_show_a_refused_reload_and_a_file_in_a_missing_folder(self):
        self.serve(OPEN + "CHECKPOINTFILE missing/maui.ck")
        self.configure_web(OPEN + "HTTPLISTEN nowhere")
        self.assertNotEqual(self.home.run("reload").returncode, 0)
        self.assertEqual(self.shows("settings", "tr:has(.fault) [data-key=setting]"),
                         ["the configuration", "CHECKPOINTFILE"])
        findings = self.browser.texts("tr:has(.fault) [data-key=finding]")
        self.assertIn("the last reload was refused", findings[0])
        self.assertEqual(findings[1], "its folder does not exist")

    def test_a_part_of_the_address_that_is_not_applied_is_named(self):
        self.server.submit("nodes=1", hold=True)
        self.serve(OPEN)
        for page, words in (("nodes?sort=-slots&view=tabel", "'tabel' is not a choice for view"),
                            ("nodes?sort=-slots", "no setting 'sort'"), ("timeline?sort=name", "no setting 'sort'"),
                            ("queue?x.sort=-job", "no setting 'x.sort'"), ("timeline?span=5", "The span '5'")):
            self.assertIn(words, "".join(self.shows(page, "#page .notice")), page)
        for page in ("nodes?sort=-slots&view=table", "nodes?offset=0", "timeline?offset=0&span=600", "queue?sort=-job",
                     "node?name=node01&events.sort=time&reservations.offset=0"):
            self.assertEqual(self.shows(page, "#page .notice"), [], page)

    def test_a_release_that_leaves_a_hold_says_so(self):
        self.server.server["scheduling"] = "False"
        give_proxy_a_secret(self.home)
        job = self.server.submit("nodes=1")
        self.serve()
        for kind in ("-s", "-u"):
            self.home.output("sethold", kind, job)
        self.log_in("alice")
        self.shows("job?id=1", "h1")
        self.browser.perform("[data-key=release]", "click")
        self.eventually("#outcome .amber", "A system hold remains on job 1.head")
        self.assertNotIn("is released", self.browser.texts("#outcome")[0])

    def test_the_timeline_draws_hidden_jobs_as_a_band_and_names_a_stopped_class(self):
        self.server.server.update(query_other_jobs="False", managers=f"{getpass.getuser()}@head")
        self.server.add_queue("off", started="False")
        self.run_job("node01", 2)
        self.run_job("node01", 3)
        self.serve()
        self.assertIn("The class off is stopped", self.shows("timeline?class=off", "#page .notice")[0])
        self.assertEqual([len(self.browser.texts(".track " + shape)) for shape in (".hidden", ".block")], [1, 0])
        self.assertIn("Other users' jobs", self.browser.texts("#page")[0])

    def test_an_empty_table_gives_the_true_reason(self):
        self.serve(OPEN)
        self.assertIn("FSPOLICY is not set", self.shows("fairshare", ".empty")[0])
        self.assertIn("No alert is configured", self.shows("alerts", ".empty")[0])
        self.configure_web(OPEN + "FSPOLICY DEDICATEDPS\nUSERCFG[ann] FSTARGET=5\nALERTCFG[late] WHEN=JOBPASTLIMIT")
        self.reload()
        for page, reason in (("fairshare?q=zzz", "Nothing matches"), ("fairshare?kind=group", "No group has usage"),
                             ("alerts", "No alert has been raised"), ("alerts?q=zzz", "Nothing matches"),
                             ("queue", "No job is running"), ("usage", "No job that has ended")):
            self.assertIn(reason, self.shows(page, ".empty")[0])

    def test_a_jobs_story_has_each_hold_and_priority_and_who_set_it(self):
        self.server.server["scheduling"] = "False"
        give_proxy_a_secret(self.home)
        job = self.server.submit("nodes=1")
        self.serve("ADMIN2 ALL")
        self.log_in("alice")
        self.shows("job?id=1", "h1")
        self.browser.perform("[data-key=hold]", "click")
        self.eventually("#outcome", "Job 1 is held.")
        self.home.output("sethold", "-s", job)
        self.home.output("setspri", "7", job)
        self.home.output("releasehold", "-a", job)
        me = json.loads(self.home.output("changes", "--json"))["changes"][-1]["user"]
        self.home.output("history")
        story = zip(self.cells("job?id=1&sort=time", "event"), self.browser.texts("tbody [data-key=text]"))
        self.assertEqual([" ".join(each) for each in story][1:],
                         ["held by alice (user hold)", f"held by {me} (system hold)",
                          f"altered by {me} to the system priority 7", f"released by {me} (all holds)"])
