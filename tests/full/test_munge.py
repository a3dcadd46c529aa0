"""Authentication to the server through a real munged, on a socket and key of the test's own."""
import os
import shutil
import subprocess

from support.stand_in_test import StandInTest


class Munge(StandInTest):
    def test_the_server_gets_a_credential_that_munged_accepts(self):
        folder = self.home.path
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        munged = subprocess.Popen(
            [shutil.which("munged", path=os.environ["PATH"] + ":/usr/sbin"), "--foreground", "--force",
             f"--socket={folder}/munge", f"--key-file={folder}/key", f"--pid-file={folder}/pid",
             f"--seed-file={folder}/seed"], stderr=subprocess.DEVNULL)
        self.addCleanup(munged.wait)
        self.addCleanup(munged.terminate)
        self.server.accepts_munge = lambda credential: subprocess.run(
            ["unmunge", f"--socket={folder}/munge"], input=credential.encode(), capture_output=True).returncode == 0
        self.start(f"RMCFG[base] AUTHTYPE=MUNGE AUTHSOCKET={folder}/munge")
        self.reaches(self.server.submit("nodes=1"), "running")
