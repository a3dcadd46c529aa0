"""Runs live/test_grid_engine.py on a private Grid Engine cluster."""
import os
import subprocess
import sys
import unittest

from support import private_grid_engine
from support.harness import ROOT


@unittest.skipUnless(os.getuid() == 0, "a network of its own takes root")
class PrivateCluster(unittest.TestCase):
    def test_the_live_checks_pass(self):
        self.assertTrue(private_grid_engine.is_installed(), "run contrib/quickstart tools")
        result = subprocess.run([sys.executable, "-m", "support.private_grid_engine", sys.executable, "-m", "unittest",
                                 "--verbose", "live.test_grid_engine"], cwd=ROOT / "tests", text=True, timeout=1800,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual((result.returncode, result.stdout.splitlines()[-1:]), (0, ["OK"]), result.stdout)
