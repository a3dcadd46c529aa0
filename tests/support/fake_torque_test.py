"""The base class of tests that run the daemon against a fake TORQUE server."""
from support.harness import HomeTest
from support.fake_torque import FakeTorque


class FakeTorqueTest(HomeTest):
    def setUp(self):
        super().setUp()
        self.server = FakeTorque(self.home.path)
        self.addCleanup(self.server.close)

    def start(self, config="", *flags):
        self.home.configure(self.server.config + config)
        self.home.start(*flags)

    def requests(self, kind):
        with self.server.lock:
            return [request[1:] for request in self.server.requests if request[0] == kind]
