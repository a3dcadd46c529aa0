"""A test scenario for the Gold allocation manager, and a proxy that records the scenario from a real Gold or plays that
recording back."""
import base64
import hashlib
import hmac
import json
import re
import signal
import socket
import socketserver
import threading

from support.clusters import Example
from support.contract import OnACluster
from support.harness import FIXTURES

RECORDING = FIXTURES / "gold" / "exchanges.json"


def body_of(message):
    return re.search("<Body>.*</Body>", message, re.DOTALL)[0]


def is_signed(message, key):
    digest = hashlib.sha1(body_of(message).encode()).digest()
    signature = base64.b64encode(hmac.digest(key.encode(), digest, "sha1")).decode()
    return f"<SignatureValue>{signature}<" in message


def normalised(request):
    """The request's body without the parts that differ from run to run, for matching against the recording."""
    text = re.sub(r'actor="[^"]*"', "", body_of(request))
    return re.sub(r'(Time"?>)\d+', r"\1", re.sub(r"<WallDuration>\d<", "<WallDuration><", text))


class GoldProxy:
    """Accepts the daemon's requests, replies with answer(request), and records each exchange."""

    def __init__(self, answer):
        self.answer, self.exchanges = answer, []
        self.drops = lambda request: False  # whether to lose the reply after the request has taken effect
        self.listener = socketserver.TCPServer(("127.0.0.1", 0), lambda connection, *_: self.serve(connection))
        self.port = self.listener.server_address[1]
        threading.Thread(target=self.listener.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.listener.shutdown()
        self.listener.server_close()

    def serve(self, connection):
        request = ""
        while not request.endswith("\r\n0\r\n\r\n") and (more := connection.recv(65536)):
            request += more.decode()
        self.exchanges.append({"request": request, "response": self.answer(request)})
        if not self.drops(request):
            connection.sendall(self.exchanges[-1]["response"].encode())

    def count(self, action):
        return sum(f'action="{action}"' in each["request"] for each in self.exchanges)


def relay_to(address):
    def answer(request):
        with socket.create_connection(address) as gold, gold.makefile("rb") as reply:
            gold.sendall(request.encode())
            return reply.read().decode()
    return answer


def play_back(recording):
    """Returns an `answer` function. Identical requests get their recorded replies in order, and then the last one
    again."""
    answers = {}
    for each in recording["exchanges"]:
        answers.setdefault(normalised(each["request"]), []).append(each["response"])

    def answer(request):
        known = answers[normalised(request)] if is_signed(request, recording["key"]) else [recording["wrong_key"]]
        return known.pop(0) if len(known) > 1 else known[0]
    return answer


class GoldScenario(OnACluster):
    """To mix into a HomeTest that has a GoldProxy `proxy`, a `key`, and `deposit(project, credits)`.

    Gold has the machine "base" and the user alice, whose default project is "chem". The projects "chem" and "spare"
    have ample credits, and "poor" has 100. A processor-second costs one credit.
    """

    def start_with_gold(self, more="", key=None):
        (self.home.path / "maui-private.cfg").write_text(f"CLIENTCFG[AM:bank] CSKEY={key or self.key} CSALGO=HMAC\n")
        self.use(Example(self.home))
        self.schedule(f"LOGLEVEL 9\nAMCFG[bank] SERVER=gold://127.0.0.1:{self.proxy.port} TIMEOUT=3 {more}")

    def gold_status(self):
        return json.loads(self.home.output("diagnose", "-R", "--json"))["banks"][0]

    def wait_for_requests(self, action, count):
        self.until(lambda: self.proxy.count(action) == count and self.gold_status()["unsent"] == 0,
                   f"{count} of {action}")

    def reserve_refuse_and_charge(self):
        self.start_with_gold("JFACTION=DEFER")
        short = self.cluster.submit(procs=2, command=["sleep", "2"])
        self.assertEqual(self.reaches(short, "running")["account"], "chem")
        self.assertEqual(self.proxy.count("Reserve"), 1)
        self.wait_for_requests("Charge", 1)

        poor = self.cluster.submit(procs=2, account="poor")
        self.assertEqual(self.reaches(poor, "deferred")["reason"], "CannotDebitAccount")
        self.assertIn("account poor has 100 credits available, and it needs 1200: a shortfall of 1100",
                      " ".join(self.home.output("checkjob", poor).split()))
        self.home.output("sethold", "-b", poor)
        odd = self.cluster.submit(account="<a&b> \u00e9")
        self.assertIn("does not exist", self.reaches(odd, "deferred")["why"])
        self.home.output("canceljob", odd)

        self.deposit("poor", 1100)
        self.home.output("releasehold", "-a", poor)
        self.runs(poor)
        self.cluster.write(poor, {**json.loads(self.cluster.file(poor, "job").read_text()), "exit_status": 271})
        self.home.output("canceljob", poor)
        self.wait_for_requests("Delete", 1)

        self.home.configure((self.home.path / "maui.cfg").read_text() + "AMCFG[bank] FALLBACKACCOUNT=spare")
        self.reload()
        self.proxy.drops = lambda request: 'action="Charge"' in request
        moved = self.cluster.submit(procs=4, account="poor", command=["sleep", "2"])
        self.assertIn("charged to the fallback account spare", self.reaches(moved, "running")["why"])
        self.until(lambda: self.gold_status()["fault"], "the charge to go unanswered")
        self.home.stop(signal.SIGKILL)
        self.home.start()
        self.wait_for_requests("Charge", 2)
        self.assertEqual(self.gold_status()["earmarks"], 0)
        for text in (self.home.log(), self.home.output("showconfig", "-v"), self.home.output("showconfig", "--json"),
                     (self.home.path / "lanai.db").read_text("latin-1")):
            self.assertNotIn(self.key, text)

    def check_wrong_key_is_refused(self):
        self.start_with_gold("JFACTION=DEFER", key="not-the-key")
        job = self.cluster.submit(account="chem")
        self.assertEqual(self.reaches(job, "deferred")["reason"], "BankFailure")
        self.assertIn("does not accept the key of CLIENTCFG CSKEY", self.home.job(job)["why"])
