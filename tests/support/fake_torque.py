"""A fake pbs_server and trqauthd that speak TORQUE's protocol. Like the real server, the fake checks almost nothing
that the scheduler tells it."""
import contextlib
import io
import os
import socket
import socketserver
import struct
import threading
import time

from support import dis
from support.harness import free_port

ALTER, RUN, STAT_JOB, STAT_QUEUE, STAT_SERVER, RUN_ASYNC, STAT_NODE, MUNGE, SELECT = 11, 15, 19, 20, 21, 23, 58, 61, 64
DELETE, HOLD, RELEASE, RERUN, SIGNAL = 6, 7, 13, 14, 18
BODIES = {DELETE: "iisa", HOLD: "iisa", RELEASE: "iisa", RERUN: "s", SIGNAL: "ss",
          ALTER: "iisa", RUN: "ssi", RUN_ASYNC: "ssi", MUNGE: "is", SELECT: "aa",
          STAT_JOB: "sa", STAT_QUEUE: "sa", STAT_SERVER: "sa", STAT_NODE: "sa"}


def read_request(reader):
    """Returns the request's type and its body."""
    reader.integer(), reader.integer()
    kind = reader.integer()
    reader.string()  # the user
    body = [{"i": reader.integer, "s": reader.string, "a": reader.attributes}[field]() for field in BODIES[kind]]
    if reader.integer():
        body.append(reader.string())
    return kind, body


class ServerState:
    """The fake server's state, and its replies to decoded requests. It has no sockets."""

    def __init__(self):
        self.lock = threading.RLock()
        self.server = {"pbs_version": "6.1.3.h5", "scheduling": "True", "query_other_jobs": "True"}
        self.queues = {"batch": {"queue_type": "Execution", "enabled": "True", "started": "True"}}
        self.nodes = {f"node0{number}": {"np": "8", "properties": "fast" if number % 2 else "bigmem",
                                         "status": "opsys=linux,physmem=16777216kb"} for number in range(1, 5)}
        self.nodes["node01"]["gpus"] = "2"
        self.boards = {}  # a NUMA host's name to the nodes that are its boards
        self.jobs = {}
        self.arrays = {}  # array id to (the array's attributes, the indexes of its jobs that are not yet created)
        self.slots = {}  # (node, number) to job
        self.suspended = {}  # job to its slots
        self.unknown_attributes = set()
        self.failing = set()  # jobs whose launch fails, so that they return to the queue
        self.requests = []
        self.last_id = 0

    def answer_text(self, request):
        return self.answer(*read_request(dis.Reader(io.BytesIO(request.encode("latin-1")))))

    def answer(self, kind, body):
        with self.lock:
            self.requests.append((kind, *body))
            if kind in (RUN, RUN_ASYNC):
                return self.run(*body[:2])
            if kind == ALTER:
                self.change(body[2], **body[3])
                return dis.done()
            if kind in (DELETE, HOLD, RELEASE):
                return self.manage(kind, body[2])
            if kind in (RERUN, SIGNAL):
                return self.interrupt(*body)
            if kind == STAT_JOB:
                return self.stat_jobs(*body)
            if kind == SELECT:
                return self.describe([job for job in self.jobs if self.selects(body[0], self.jobs[job])], body[1])
            if kind == STAT_NODE:
                return self.stat_nodes(body[0])
            if kind == STAT_QUEUE:
                return dis.status(1, list(self.queues.items()))
            return dis.status(0, [("head", self.server)])

    @staticmethod
    def selects(criteria, job):
        return job["job_state"] in criteria.get("job_state", job["job_state"]) and \
            int(job.get("mtime", 0)) >= int(criteria.get("mtime", 0))

    def stat_jobs(self, name, wanted, extension=""):
        if extension == "summarize_arrays":
            return dis.status(2, [(array, values) for array, (values, _) in self.arrays.items()])
        if name[:1].isdigit() and name not in self.jobs:
            return dis.refusal(15001, "Unknown Job Id Error")
        return self.describe([name] if name in self.jobs else [] if name else list(self.jobs), wanted)

    def describe(self, jobs, wanted):
        if self.unknown_attributes & set(wanted):
            return dis.refusal(15002, "Undefined attribute")
        return dis.status(2, [(job, {key: value for key, value in self.jobs[job].items()
                                     if not wanted or key.partition(".")[0] in (*wanted, "Walltime")}) for job in jobs])

    def add_numa_host(self, host, boards, procs_each):
        self.boards[host] = [f"{host}-{number}" for number in range(boards)]
        self.nodes.update({board: {"np": str(procs_each)} for board in self.boards[host]})

    def stat_nodes(self, wanted):
        names = self.boards.get(wanted) or [name for name in self.nodes if wanted in ("", name)]
        if wanted and not names:
            return dis.refusal(15064, "Unknown node  MSG=cannot locate specified node")
        return dis.status(3, [(name, self.node(name)) for name in names])

    def node(self, name):
        uses = [f"{slot}/{job}" for (node, slot), job in self.slots.items() if node == name]
        state = "job-exclusive" if len(uses) == int(self.nodes[name]["np"]) else "free"
        values = {"state": state, **self.nodes[name]}
        return {"jobs": ",".join(uses), **values} if uses and "jobs" not in values else values

    def change(self, job, **values):
        self.jobs[job].update(values, mtime=str(int(time.time())))

    def run(self, job, host_list):
        if job not in self.jobs:
            return dis.refusal(15001, "Unknown Job Id Error")
        if self.jobs[job]["job_state"] not in "QH":
            return dis.refusal(15018, "Request invalid for state of job MSG=job already running")
        hosts, gpus, taken = [], [], {}
        for part in host_list.split("+"):
            name, *properties = part.split(":")
            asked = dict(item.partition("=")[::2] for item in properties)
            count = int(asked.get("ppn", 1))
            free = [slot for slot in range(int(self.nodes[name]["np"])) if (name, slot) not in self.slots][:count]
            if len(free) < count:
                return dis.refusal(15046, "Resource temporarily unavailable MSG=job allocation request exceeds "
                                          "currently available cluster nodes, 1 requested, 0 available")
            hosts.append(f"{name}/{free[0]}-{free[-1]}" if count > 1 and free[-1] - free[0] == count - 1
                         else f"{name}/" + ",".join(map(str, free)))
            gpus += [f"{name}-gpu/{number}" for number in range(int(asked.get("gpus", 0)))]
            taken.update({(name, slot): job for slot in free})
        self.slots.update(taken)
        self.change(job, job_state="Q", substate="19", exec_host="+".join(hosts), exec_gpus="+".join(gpus),
                    start_count=str(int(self.jobs[job].get("start_count", 0)) + 1))
        self.launch(job)
        self.create_next(job)
        return dis.done()

    def create_next(self, job):
        """When a job of an array stops waiting, the server creates the array's next job."""
        array = job.partition("[")[0] + "[].head"
        values, indexes = self.arrays.get(array, ({}, []))
        if indexes:
            self.jobs[array.replace("[]", f"[{indexes.pop(0)}]")] = dict(values)

    def manage(self, kind, job):
        """Deletes, holds or releases a job. The fake cannot checkpoint, so a hold only sets Hold_Types."""
        if kind == DELETE and self.arrays.pop(job, None):
            for each in [each for each in self.jobs if each.startswith(job.partition("]")[0])]:
                self.manage(kind, each)
        elif kind == DELETE:
            self.vacate(job)
            self.change(job, job_state="C", substate="59", exit_status="271", comp_time=str(int(time.time())))
            self.create_next(job)
        else:
            self.change(job, Hold_Types="s" if kind == HOLD else "n")
        return dis.done()

    def interrupt(self, job, signal=""):
        """Requeues, suspends or resumes a job. Resuming does not check that its slots are free."""
        if self.jobs[job]["job_state"] != ("S" if signal == "resume" else "R"):
            return dis.refusal(15018, "Request invalid for state of job")
        if signal == "resume":
            self.slots.update(self.suspended.pop(job))
            self.change(job, job_state="R")
            return dis.done()
        self.suspended[job] = {slot: user for slot, user in self.slots.items() if user == job}
        self.vacate(job)
        self.change(job, **{"job_state": "S"} if signal else {"job_state": "Q", "substate": "10", "exit_status": "271"})
        return dis.done()

    def launch(self, job):
        self.change(job, job_state="R", substate="42", start_time=str(int(time.time())))

    def vacate(self, job):
        self.slots = {slot: user for slot, user in self.slots.items() if user != job}


class FakeTorque(ServerState):
    """Serves the ServerState on sockets of its own, and has methods for what a user would do with qsub, qdel and so
    on."""

    user = "alice"

    host = "127.0.0.1"

    def __init__(self, folder):
        super().__init__()
        self.responsive = threading.Event()
        self.responsive.set()
        self.authenticated_ports = set()  # the clients' ports that trqauthd or MUNGE has authenticated
        self.accepts_munge = lambda credential: False
        self.interfere = lambda kind, reply: reply  # may delay or change a reply; None disconnects
        self.connections = []
        self.event_port = free_port()
        self.auth_socket = str(folder / "trqauthd")
        self.listeners = [self.listen(socketserver.ThreadingTCPServer, (self.host, 0), self.serve_connection),
                          self.listen(socketserver.ThreadingUnixStreamServer, self.auth_socket, self.authenticate)]
        os.chmod(self.auth_socket, 0o777)
        self.port = self.listeners[0].server_address[1]
        self.config = (f"SERVERPORT {free_port()}\nRMCFG[base] TYPE=PBS HOST={self.host} PORT={self.port} "
                       f"EPORT={self.event_port} AUTHTYPE=TRQAUTHD AUTHSOCKET={self.auth_socket}\n")

    @staticmethod
    def listen(kind, address, serve):
        listener = kind(address, lambda connection, peer, _: serve(connection, peer))
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        return listener

    def close(self):
        self.responsive.set()
        for listener in self.listeners:
            listener.shutdown()
            listener.server_close()

    def authenticate(self, connection, _peer):
        _, host_length, host, _port, _, user_length, user, pid, port, _ = connection.recv(1024).decode().split("|")
        real_pid = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
        honest = (int(host_length), int(user_length), int(pid)) == (len(host), len(user), real_pid)
        if honest:
            self.authenticated_ports.add(int(port))
        connection.sendall(b"0|0||" if honest else b"15007|2|no|")

    def serve_connection(self, connection, peer):
        self.connections.append(connection)
        with contextlib.suppress(EOFError, OSError), connection.makefile("rb") as stream:
            while True:
                kind, body = read_request(dis.Reader(stream))
                self.responsive.wait()
                if kind == MUNGE and body[0] == peer[1] and self.accepts_munge(body[1]):
                    self.authenticated_ports.add(peer[1])
                    reply = dis.done()
                elif peer[1] < 1024 or peer[1] in self.authenticated_ports:
                    reply = self.interfere(kind, self.answer(kind, body))
                else:
                    reply = dis.refusal(15021, "Invalid credential")
                if reply is None:
                    return
                connection.sendall(reply.encode("latin-1"))

    def hang_up(self):
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def notify(self, reason):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.event_port)) as scheduler:
            scheduler.sendall(struct.pack("!I", reason))

    def launch(self, job):
        threading.Timer(0.02, self.finish_launch, [job]).start()

    def finish_launch(self, job):
        with self.lock:
            if job in self.failing:
                self.vacate(job)
                self.change(job, substate="10", exit_status="-14")
            elif self.jobs[job]["job_state"] != "C":
                super().launch(job)
        if job in self.failing:
            self.notify(1)

    def submit(self, resources, *, hold=False, array=0, extension="", after="", fails=False, quietly=False, **more):
        """Returns the job's id, or a list of ids for an array. With `quietly`, the scheduler is not notified."""
        now = str(int(time.time()))
        values = {"Job_Name": "test", "Job_Owner": f"{more.get('euser', self.user)}@head", "euser": self.user,
                  "egroup": "staff", "queue": "batch", "queue_type": "E", "job_state": "Q", "substate": "10",
                  "Hold_Types": "n", "ctime": now, "qtime": now, "mtime": now, "x": extension, **more}
        values.update(("Resource_List." + item).split("=", 1) for item in resources.split(","))
        if hold or after:
            values.update(job_state="H", Hold_Types="s" if after else "u", depend=after and "afterany:" + after)
        with self.lock:
            self.last_id += 1
            jobs = [f"{self.last_id}[{index + 1}].head" for index in range(array)] or [f"{self.last_id}.head"]
            self.jobs.update({job: dict(values) for job in jobs})
            if fails:
                self.failing.update(jobs)
        if not quietly:
            self.notify(1)
        return jobs if array else jobs[0]

    def job(self, job):
        with self.lock:
            return dict(self.jobs[job])

    def list_nodes(self):
        return {name: self.node(name) for name in self.nodes}

    def delete(self, job):
        with self.lock:
            self.vacate(job)
            self.change(job, job_state="C", substate="59", exit_status="271")
            for other, values in self.jobs.items():
                if values.get("depend") == "afterany:" + job:
                    self.change(other, job_state="Q", Hold_Types="n", depend="")
        self.notify(2)

    def release(self, job):
        with self.lock:
            self.change(job, job_state="Q", Hold_Types="n")
        self.notify(1)

    def submit_array(self, count):
        with self.lock:
            jobs = self.submit("nodes=1,walltime=600", array=min(count, 300))
            array = jobs[0].replace("[1]", "[]")
            self.arrays[array] = ({**self.jobs[jobs[0]], "job_array_request": f"1-{count}"}, [*range(301, count + 1)])
        return array

    def set_server(self, name, value):
        self.server[name] = value

    def add_queue(self, name, **attributes):
        self.queues[name] = {"queue_type": "Execution", "enabled": "True", "started": "True", **attributes}

    def move(self, job, queue):
        """Moves the job without changing its mtime, as the real server does after a restart."""
        self.jobs[job]["queue"] = queue

    def restart(self):
        self.hang_up()

    def repair_prologue(self):
        self.failing.clear()

    @contextlib.contextmanager
    def stopped(self):
        self.responsive.clear()
        try:
            yield
        finally:
            self.responsive.set()
