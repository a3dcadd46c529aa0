"""A fake TORQUE server whose jobs end by themselves, for long-running tests. It records in `violations` every start
that the scheduler should not have sent."""
import collections
import threading
import time

from support import dis
from support.fake_torque import FakeTorque


class BusyServer(FakeTorque):
    """Each job runs for `run_seconds`, and is then listed as completed for `kept_seconds`."""

    def __init__(self, folder, nodes, run_seconds, kept_seconds):
        super().__init__(folder)
        self.nodes = {f"node{number:03}": {"np": "8", "status": "physmem=16777216kb"} for number in range(nodes)}
        self.requests = collections.deque(maxlen=0)
        self.held = set()  # jobs whose hold the scheduler has acknowledged
        self.violations = []
        self.finished = 0
        self.times = (run_seconds, kept_seconds)
        self.running, self.kept = collections.deque(), collections.deque()
        self.closing = threading.Event()
        threading.Thread(target=self.end_due_jobs, daemon=True).start()

    def close(self):
        self.closing.set()
        super().close()

    def run(self, job, host_list):
        if job in self.held:
            self.violations.append(f"held job {job} is started")
        reply = super().run(job, host_list)
        if reply != dis.done():
            self.violations.append(f"job {job} on {host_list}: {reply}")
        return reply

    def launch(self, job):
        self.change(job, job_state="R", substate="42", start_time=str(int(time.time())))
        self.running.append((time.monotonic() + self.times[0], job))

    def end_due_jobs(self):
        while not self.closing.wait(0.05):
            with self.lock:
                now, ended = time.monotonic(), set()
                while self.running and self.running[0][0] <= now:
                    job = self.running.popleft()[1]
                    self.change(job, job_state="C", substate="59", exit_status="0", comp_time=str(int(time.time())))
                    self.kept.append((now + self.times[1], job))
                    ended.add(job)
                self.slots = {slot: job for slot, job in self.slots.items() if job not in ended}
                self.finished += len(ended)
                while self.kept and self.kept[0][0] <= now:
                    del self.jobs[self.kept.popleft()[1]]
            if ended:
                self.notify(2)
