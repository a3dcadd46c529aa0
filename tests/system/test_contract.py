"""Runs the adapter contract (support.contract) on every adapter that needs no real server."""
from support.clusters import Example, Simulated, Torque
from support.contract import Contract
from support.harness import HomeTest
from support.fake_loadleveler import LoadLeveler
from support.fake_openpbs import OpenPbs
from support.fake_torque_test import FakeTorqueTest


class OnTorque(Contract, FakeTorqueTest):
    def setUp(self):
        super().setUp()
        self.cluster = Torque(self.server)


class OnTheEmbeddedManager(Contract, HomeTest):
    def setUp(self):
        super().setUp()
        self.cluster = Simulated(self.home)


class OnTheExample(Contract, HomeTest):
    def setUp(self):
        super().setUp()
        self.use(Example(self.home))


class OnOpenPbs(Contract, HomeTest):
    def setUp(self):
        super().setUp()
        self.use(OpenPbs(self.home.path))


class OnLoadLeveler(Contract, HomeTest):
    def setUp(self):
        super().setUp()
        self.use(LoadLeveler(self.home.path))
