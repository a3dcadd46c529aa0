"""Tests the TORQUE adapter's polling and authentication, and its handling of a server that misbehaves as real ones
do."""
import os
import time
import unittest

from support import dis
from support.fake_torque import ALTER, RUN_ASYNC, SELECT, STAT_JOB, STAT_QUEUE, STAT_SERVER
from support.fake_torque_test import FakeTorqueTest


class Polling(FakeTorqueTest):
    def poll(self):
        before = len(self.requests(STAT_QUEUE))
        self.home.output("wake")
        self.until(lambda: len(self.requests(STAT_QUEUE)) > before, "a poll")

    def fetches(self):
        return [name for name, wanted, *_ in self.requests(STAT_JOB) if "Resource_List" in wanted]

    def test_the_servers_notification_and_lanai_wake_each_cause_a_poll(self):
        self.start("RMPOLLINTERVAL 1:00:00")
        self.home.output("showq")
        for quietly in (False, True):
            job = self.server.submit("nodes=1", quietly=quietly)
            if quietly:
                self.home.output("wake")
            self.until(lambda: self.server.job(job)["job_state"] == "R")

    def test_only_what_changed_is_fetched(self):
        jobs = self.server.submit("nodes=1", array=60, hold=True, comment="mine", mtime="1000")
        self.server.submit("nodes=1", hold=True, comment="mine", mtime="2000")
        self.start("RMPOLLINTERVAL 1:00:00")
        self.home.output("showq")
        self.server.change(jobs[7], Account_Name="new")
        self.until(lambda: self.poll() or self.home.job(jobs[7])["account"] == "new")
        self.assertEqual(set(self.fetches()) - {"2.head"}, {"", jobs[7]})
        for job in jobs[20:40]:
            self.server.change(job, Account_Name="many")
        self.until(lambda: self.poll() or self.home.job(jobs[39])["account"] == "many")
        self.assertEqual(self.fetches().count(""), 1)
        self.assertTrue(self.requests(SELECT))

    def test_a_second_change_within_one_second_is_seen(self):
        job = self.server.submit("nodes=1", hold=True, comment="mine")
        self.start("RMPOLLINTERVAL 1:00:00")
        self.reaches(job, "held")
        self.server.jobs[job]["Account_Name"] = "same-second"
        self.until(lambda: self.poll() or self.home.job(job)["account"] == "same-second")

    def test_a_server_that_lacks_an_attribute_is_asked_for_everything(self):
        self.server.unknown_attributes = {"req_information"}
        self.start()
        self.reaches(self.server.submit("nodes=1"), "running")

    def test_an_unreadable_job_is_held_and_raw_bytes_stop_nothing(self):
        bad = self.server.submit("nodes=1:ppn=many")
        raw = self.server.submit("nodes=1", Account_Name="caf\xe9\x01")
        self.start()
        self.assertEqual(self.reaches(raw, "running")["account"], "caf\\xe9\\x01")
        self.assertIn("ppn=many", self.reaches(bad, "held")["why"])

    def test_what_the_server_would_wrongly_start_is_never_sent(self):
        self.server.queues["batch"]["max_running"] = "1"
        self.server.submit("nodes=1", hold=True)
        self.server.jobs["9[].head"] = dict(self.server.job("1.head"), job_state="Q", Hold_Types="n")
        first, second = self.server.submit("nodes=node02+node02"), self.server.submit("nodes=1")
        self.start()
        self.reaches(first, "running")
        self.reaches(second, "blocked")
        self.assertEqual(self.requests(RUN_ASYNC), [(first, "node02:ppn=2", 0)])

    def test_test_mode_sends_only_queries_and_does_not_listen_for_events(self):
        job = self.server.submit("nodes=1")
        self.server.submit("nodes=1:ppn=99")
        self.start("RMPOLLINTERVAL 1:00:00", "--test")
        self.reaches(job, "starting")
        self.poll()
        self.poll()
        self.assertEqual(self.requests(RUN_ASYNC) + self.requests(ALTER), [])
        with open("/proc/net/tcp") as sockets:
            self.assertNotIn(f":{self.server.event_port:04X} 00000000:0000 0A", sockets.read())


class Failures(FakeTorqueTest):
    def once(self, kind, trouble):
        def interfere(asked, reply):
            if asked != kind:
                return reply
            self.server.interfere = lambda _, reply: reply
            return trouble(reply)
        self.server.interfere = interfere

    def test_a_late_reply_is_not_taken_for_the_next_and_the_start_is_not_repeated(self):
        self.once(RUN_ASYNC, lambda reply: time.sleep(1.5) or reply)
        jobs = self.server.submit("nodes=1", array=2)
        self.start("RMCFG[base] TIMEOUT=1")
        for job in jobs:
            self.assertEqual(self.reaches(job, "running")["defer_count"], 0)
        self.assertEqual([request[0] for request in self.requests(RUN_ASYNC)], jobs)
        self.assertIn("no answer in time", self.home.log())

    def test_a_truncated_garbled_or_refused_listing_is_not_taken_for_an_empty_cluster(self):
        job = self.server.submit("nodes=1")
        self.start("RMCFG[base] TIMEOUT=1\nRMPOLLINTERVAL 1")
        self.reaches(job, "running")

        def recoveries():
            self.assertEqual(self.home.job(job)["state"], "running")
            return self.home.log().count("answers again")
        troubles = (lambda reply: reply[:-9], lambda _: None, lambda _: "junk", lambda _: dis.refusal(15012, ""))
        for earlier, trouble in enumerate(troubles):
            self.once(STAT_JOB, trouble)
            self.until(lambda: recoveries() > earlier)

    def test_an_idle_connection_that_the_server_closed_is_replaced_without_an_error(self):
        self.start()
        self.home.output("showq")
        self.until(lambda: len(self.requests(STAT_QUEUE)) >= 2)
        time.sleep(0.2)
        self.server.hang_up()
        self.reaches(self.server.submit("nodes=1"), "running")
        self.assertNotIn("ERROR", self.home.log())

    def test_a_refusal_is_quoted_in_checkjob_and_in_the_comment(self):
        self.server.run = lambda job, hosts: dis.refusal(15043, "Execution server rejected request")
        job = self.server.submit("nodes=1")
        self.start()
        self.assertIn("rc: 15043, msg: 'Execution server rejected request'", self.reaches(job, "deferred")["why"])
        self.until(lambda: "rc: 15043" in self.server.job(job).get("comment", ""))

    def test_a_node_that_looks_full_for_an_instant_defers_nobody(self):
        for code in (15046, 15064):
            self.server.run = lambda job, hosts: vars(self.server).pop("run") and dis.refusal(code, "busy")
            job = self.server.submit("nodes=1")
            if not self.home.process:
                self.start()
            self.assertEqual(self.reaches(job, "running")["defer_count"], 0)
            self.assertIn(f"rc: {code}", self.home.log())

    def test_sigterm_ends_a_wait_for_a_stopped_server(self):
        with self.server.stopped():
            self.start("RMCFG[base] TIMEOUT=1000")
            self.assertIn("not yet been able to read", self.home.run("showq").stderr)
            self.assertEqual(self.home.stop(), 0)

    def test_another_version_is_refused_by_name(self):
        self.server.server["pbs_version"] = "4.1.7"
        self.start()
        self.assertIn("'4.1.7'; Lanai needs TORQUE 4.2.4 to 6.1", self.home.run("showq").stderr)

    def test_a_server_that_will_not_notify_is_pointed_out(self):
        del self.server.server["scheduling"]
        self.start()
        self.until(lambda: "set server scheduling = true" in self.home.log())


class Authentication(FakeTorqueTest):
    def test_authtype_none_is_refused_with_the_servers_message(self):
        self.start("RMCFG[base] AUTHTYPE=NONE")
        self.assertIn("rc: 15021", self.home.run("showq").stderr)
        self.assertEqual(self.requests(STAT_SERVER), [])

    @unittest.skipUnless(os.getuid() == 0, "binding a reserved port takes root")
    def test_without_trqauthd_root_falls_back_to_a_reserved_port(self):
        self.start(f"RMCFG[base] AUTHTYPE=AUTO AUTHSOCKET={self.home.path}/absent")
        self.reaches(self.server.submit("nodes=1"), "running")
        self.assertEqual(self.server.authenticated_ports, set())

    def test_a_daemon_that_could_see_only_its_own_jobs_does_not_schedule(self):
        self.server.server["query_other_jobs"] = "False"
        self.home.configure(self.server.config)
        self.home.start(**self.home.as_ordinary_user("lanaid"))
        self.assertIn("cannot see other users' jobs", self.home.run("showq").stderr)
