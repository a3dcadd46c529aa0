"""Tests the export of finished jobs to a site's database (ARCHIVECFG), on a real MariaDB."""
import os
import pwd
import signal
import sqlite3
import subprocess

from support.harness import free_port
from support.programs import find, serve
from support.fake_torque_test import FakeTorqueTest
from support.web import AS_SHOWN, HOSTILE, on_wire


class Archive(FakeTorqueTest):
    def setUp(self):
        super().setUp()
        self.port = free_port()
        self.flags = ["--no-defaults", f"--datadir={self.home.path}/mariadb", "--innodb-log-file-size=4M",
                      f"--user={pwd.getpwuid(os.getuid()).pw_name}"]
        subprocess.run([find("mariadb-install-db"), *self.flags, "--auth-root-authentication-method=normal",
                        "--skip-test-db"], check=True, capture_output=True)
        self.start_database()
        self.sql("CREATE DATABASE cluster; CREATE USER clerk@'127.0.0.1' IDENTIFIED BY 'sesame';"
                 "GRANT CREATE, INSERT, DELETE ON cluster.* TO clerk@'127.0.0.1'")
        self.set_password("sesame")
        self.start(f"ARCHIVECFG[east] HOST=127.0.0.1 PORT={self.port} USER=clerk DATABASE=cluster TIMEOUT=2")

    def set_password(self, password):
        (self.home.path / "maui-private.cfg").write_text(f"CLIENTCFG[DB:east] CSKEY={password}\n")

    def start_database(self):
        self.database = serve(self, "mariadbd", *self.flags, "--bind-address=127.0.0.1", f"--port={self.port}",
                              f"--socket={self.home.path}/mariadb.sock", "--skip-name-resolve")
        self.until(lambda: self.sql("SELECT 1"), "MariaDB")

    def sql(self, statement):
        return subprocess.run([find("mariadb"), "--no-defaults", f"--socket={self.home.path}/mariadb.sock", "-uroot",
                               "--default-character-set=utf8mb4", "--raw", "-BNe", statement],
                              capture_output=True, text=True).stdout.splitlines()

    def run_job(self, name):
        job = self.server.submit("nodes=1:ppn=2,walltime=600", Job_Name=on_wire(name))
        self.reaches(job, "running")
        self.server.delete(job)
        self.reaches(job, "finished")

    def archives(self, names):
        self.until(lambda: self.sql("SELECT name FROM cluster.lanai_jobs ORDER BY job") == names, names)

    def test_the_connection_is_encrypted_where_the_server_has_tls(self):
        key, certificate = self.home.path / "key.pem", self.home.path / "certificate.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=archive",
                        "-keyout", key, "-out", certificate], check=True, capture_output=True)
        self.sql("ALTER USER clerk@'127.0.0.1' REQUIRE SSL")
        self.database.terminate()
        self.database.wait()
        self.flags += [f"--ssl-key={key}", f"--ssl-cert={certificate}"]
        self.start_database()
        self.run_job("secret")
        self.archives(["secret"])

    def test_each_job_arrives_once_whatever_fails(self):
        self.run_job(HOSTILE[0])
        self.archives(AS_SHOWN[:1])
        self.database.kill()
        self.database.wait()
        self.run_job(HOSTILE[1])
        self.until(lambda: "the archive fails" in self.home.run("status").stderr, "the notice")
        self.home.stop(signal.SIGKILL)
        self.home.start()
        self.run_job(HOSTILE[2])
        self.start_database()
        self.archives(AS_SHOWN[:3])

        self.database.send_signal(signal.SIGSTOP)
        self.run_job(HOSTILE[3])
        self.database.send_signal(signal.SIGCONT)
        self.archives(AS_SHOWN)

        # Act as if the daemon had died after each commit to MariaDB, but before it recorded that commit.
        self.home.stop()
        history = sqlite3.connect(self.home.path / "history.db", isolation_level=None)
        self.assertEqual(history.execute("DELETE FROM marks WHERE name LIKE 'archive%'").rowcount, 1)
        history.close()
        self.home.start()
        self.run_job("last")
        self.archives([*AS_SHOWN, "last"])
        self.assertEqual(self.sql("SELECT DISTINCT cluster, user_name, procs, outcome FROM cluster.lanai_jobs"),
                         ["east\talice\t2\tremoved"])

    def test_a_wrong_password_is_reported_and_never_shown(self):
        self.set_password("barley")
        self.reload()
        self.run_job("one")
        self.until(lambda: "Access denied" in self.home.run("status").stderr, "the notice")
        self.assertNotIn("barley", self.home.log() + self.home.output("showconfig"))
        self.set_password("sesame")
        self.reload()
        self.archives(["one"])
