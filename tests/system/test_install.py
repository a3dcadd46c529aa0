"""Tests make install and make uninstall, and the installed demo."""
import os
import re
import subprocess

from support.harness import BUILD, PATIENCE, ROOT, HomeTest

# A package build sets these directories explicitly. Override them, or they would lie outside the test's prefix.
UNDER_PREFIX = ["exec_prefix=$(prefix)", "bindir=$(prefix)/bin", "sbindir=$(prefix)/sbin",
                "libexecdir=$(prefix)/libexec", "datadir=$(prefix)/share", "mandir=$(datadir)/man",
                "docdir=$(datadir)/doc/lanai"]


class Install(HomeTest):
    def make(self, *words):
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
        result = subprocess.run(["make", "-C", BUILD, *UNDER_PREFIX, *words], env=environment, capture_output=True,
                                text=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    def files(self, folder):
        return {str(file.relative_to(folder)) for file in folder.rglob("*") if not file.is_dir() or file.is_symlink()}

    def test_it_keeps_to_destdir_and_prefix_leaves_the_sites_files_alone_and_can_be_undone(self):
        stage = self.home.path / "stage"
        own = {"opt/x/etc/maui.cfg", "opt/x/maui.cfg", "usr/local/maui/maui.cfg", "etc/maui.cfg"}
        for name in own:
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_text("ours")
        self.make("install", f"DESTDIR={stage}", "prefix=/opt/x")
        installed = self.files(stage) - own
        self.assertEqual({name for name in installed if not name.startswith("opt/x/")}, set())
        self.assertLess({"opt/x/bin/checkjob", "opt/x/sbin/maui", "opt/x/share/man/man8/lanaid.8"}, installed)
        unit = (stage / "opt/x/lib/systemd/system/lanai.service").read_text()
        self.assertIn("\nExecStart=/opt/x/sbin/lanaid --foreground\n", unit)
        self.assertNotRegex(unit, r"@\w+@")
        self.make("uninstall", f"DESTDIR={stage}", "prefix=/opt/x")
        self.assertEqual({name: (stage / name).read_text() for name in self.files(stage)}, dict.fromkeys(own, "ours"))

    def test_the_installed_demo_starts_and_stops(self):
        prefix = self.home.path / "prefix"
        self.make("install", f"prefix={prefix}")

        def demo(*words):
            return subprocess.run([prefix / "bin/lanai-demo", *words], cwd="/", capture_output=True, text=True,
                                  env={**os.environ, "LANAI_DEMO_HOME": str(self.home.path)}, timeout=PATIENCE)
        self.addCleanup(demo, "stop")
        self.assertIn("ACTIVE JOBS", demo().stdout)
        self.assertEqual(self.home.job("5")["reason"], "NoResources")
        self.assertEqual(demo("stop").returncode, 0)
        self.assertIn("is lanaid running", self.home.run("showq").stderr)

    def test_the_packages_have_the_programs_version(self):
        version = self.home.output("--version").split()[1]
        for file, pattern in (("debian/changelog", r"lanai \((.*)\)"), ("ChangeLog", r"(.*)"),
                              ("contrib/packaging/lanai.spec", r"Version: +(.*)")):
            self.assertEqual(re.search(pattern, (ROOT / file).read_text())[1], version, file)
