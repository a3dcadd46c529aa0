"""Tests each alert condition, and the delivery of alerts by program, webhook and mail."""
import json
import signal
import time

from support.fake_torque_test import FakeTorqueTest
from support.web import AS_SHOWN, HOSTILE, Receiver, Smtp, Webhook, on_wire

QUICK = "RMPOLLINTERVAL 1\nALERTINTERVAL 1\nALERTCFG[DEFAULT] FOR=0\n"


class Conditions(FakeTorqueTest):
    def raised(self):
        instances = json.loads(self.home.output("alerts", "--json"))["episodes"]
        return {(each["alert"], each["about"]): each["detail"] for each in instances if not each["cleared"]}

    def expect(self, *wanted):
        self.start(QUICK + "".join(f"ALERTCFG[{word}] WHEN={word}\n" for word in dict(wanted)) + "JOBMAXOVERRUN -1")
        self.until(lambda: set(self.raised()) >= set(wanted), "the alerts")
        self.assertEqual(set(self.raised()), set(wanted))
        return self.raised()

    def running(self, slot, ran, cput, mem="500mb", **more):
        job = self.server.submit("nodes=1,walltime=1000,mem=1gb", job_state="R", substate="42",
                                 exec_host=f"node01/{slot}", start_time=str(int(time.time()) - ran),
                                 **{"resources_used.cput": str(cput), "resources_used.mem": mem}, **more)
        self.server.slots["node01", slot] = job
        return job.split(".")[0]

    def test_node_conditions(self):
        self.running(0, 10, 10)
        self.server.submit("nodes=node01:ppn=8,walltime=60")
        nodes = self.server.nodes
        nodes["node01"]["status"] += ",loadave=17,totmem=16777216kb,availmem=9000000kb"
        nodes["node02"]["status"] += ",loadave=0,totmem=20971520kb,availmem=4456448kb"
        nodes["node03"].update(state="offline", note="fan")
        nodes["node04"].update(state="down")
        raised = self.expect(("NODEBUSY", "node01"), ("NODEIDLE", "node02"), ("NODESTARVED", "node02"),
                             ("NODELOW", "node02"), ("NODECLOSED", "node03"), ("NODECLOSED", "node04"))
        self.assertEqual(raised["NODELOW", "node02"], "256M of its 16G of memory is free")
        self.assertEqual(raised["NODECLOSED", "node03"], "it is offline: fan")

    def test_job_conditions(self):
        self.running(0, 100, 100)
        slow = self.running(1, 500, 50)
        over_memory, under_memory = self.running(2, 9, 99, "2gb"), self.running(3, 9, 99, "10mb")
        near, past = self.running(4, 905, 900), self.running(5, 1100, 900)
        flapping = self.running(6, 9, 99, start_count="4")
        raised = self.expect(("JOBINEFFICIENT", slow), ("JOBOVERMEMORY", over_memory), ("JOBUNDERMEMORY", under_memory),
                             ("JOBNEARLIMIT", near), ("JOBNEARLIMIT", past), ("JOBPASTLIMIT", past),
                             ("JOBFLAPPING", flapping))
        self.assertEqual(raised["JOBOVERMEMORY", over_memory], "test: it uses 2G of memory, and asked for 1G")

    def test_a_job_is_idle_until_it_uses_a_processor_again(self):
        job = self.running(0, 500, 500)
        self.expect(("JOBIDLE", job))
        with self.server.lock:
            self.server.change(job + ".head", **{"resources_used.cput": "560"})
        self.until(lambda: not self.raised(), "the clearing")


class Delivery(FakeTorqueTest):
    def setUp(self):
        super().setUp()
        self.webhook, self.mail_server = Receiver(Webhook, 204), Receiver(Smtp, 250)
        self.addCleanup(self.webhook.close)
        self.addCleanup(self.mail_server.close)
        self.delivery_config = (f"{QUICK}MAILSERVER {self.mail_server.address}\nMAILFROM lanai@example.org\n"
                                f"ALERTCFG[DEFAULT] WEBHOOK=http://{self.webhook.address}/token MAIL=ops@example.org\n")

    def test_program_webhook_and_mail_get_the_alert_with_job_names_escaped(self):
        program = self.home.path / "tell"
        program.write_text('#!/bin/sh\nprintf "%s|" "$@" >>"$0.out"; echo >>"$0.out"\n')
        program.chmod(0o755)
        jobs = [self.server.submit("nodes=1", hold=True, start_count="9", Job_Name=on_wire(name)) for name in HOSTILE]
        self.start(self.delivery_config + f"ALERTCFG[flap] WHEN=JOBFLAPPING PROGRAM={program} SUBJECT='{{detail}}' \\\n"
                   "TEXT='Job {about} of {user} is {state} at {value}: {detail}'")
        self.until(lambda: len(self.mail_server.received) == len(self.webhook.received) == 4, "the alarms")
        self.server.delete(jobs[0])
        self.until(lambda: len(self.mail_server.received) == len(self.webhook.received) == 5, "the clearing")
        subjects = [f"{name}: it has been started 9 times" for name in AS_SHOWN]
        subjects.append("Cleared: " + subjects[0])
        self.assertEqual([mail["Subject"] for _, mail in self.mail_server.received], subjects)
        self.assertEqual([each["subject"] for each in self.webhook.received], subjects)
        recipients, mail = self.mail_server.received[3]
        self.assertEqual((recipients, mail["Bcc"], mail["From"]), (["<ops@example.org>"], None, "lanai@example.org"))
        self.assertEqual(mail.get_body().get_content().strip(), f"Job 4 of alice is raised at 9: {subjects[3]}")
        self.assertEqual([(each["episode"], each["state"]) for each in self.webhook.received[::4]],
                         [(1, "raised"), (1, "cleared")])
        said = program.with_suffix(".out")
        self.until(lambda: said.read_text().count("\n") == 5, "the program")
        self.assertEqual(said.read_text().splitlines()[1].split("|")[:6],
                         ["raised", "flap", "2", "alice", "9", subjects[1]])
        self.assertNotIn("token", self.home.output("showconfig"))

    def test_what_could_not_be_delivered_arrives_later_in_order_even_after_a_crash(self):
        self.webhook.status, self.mail_server.status = 503, 451
        self.server.nodes["node02"]["state"] = "down"
        self.start(self.delivery_config + "ALERTCFG[closed] WHEN=NODECLOSED")
        self.until(lambda: "HTTP status 503" in self.home.log() and "SMTP status 451" in self.home.log(), "failures")
        del self.server.nodes["node02"]["state"]
        self.until(lambda: "cleared" in self.home.output("history", "-t", "alert"), "the clearing")
        self.home.stop(signal.SIGKILL)
        self.webhook.status, self.mail_server.status = 200, 250
        self.home.start()
        self.until(lambda: len(self.mail_server.received) == len(self.webhook.received) == 2, "the letters")
        self.assertEqual([each["state"] for each in self.webhook.received], ["raised", "cleared"])
        self.assertRegex(self.mail_server.received[1][1]["Subject"], r"^\[.+\] Alert closed cleared for node node02$")
        self.assertNotIn("token", self.home.log())

    def test_a_rejected_notification_is_logged_and_delays_no_later_one(self):
        self.webhook.status = 404
        self.server.nodes["node02"]["state"] = self.server.nodes["node03"]["state"] = "down"
        self.start(self.delivery_config + "ALERTCFG[closed] WHEN=NODECLOSED MAIL=NONE")
        self.until(lambda: self.home.log().count("given up: HTTP status 404") == 2, "both refusals")
        self.assertEqual((self.webhook.attempts, self.mail_server.attempts), (2, 0))
