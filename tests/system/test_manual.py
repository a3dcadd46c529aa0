"""Runs the commands that the README and docs/ show, compares their output with the page, and checks the links.

In a `console` block, a line that begins with "$ " is a command, and the lines after it are its output on a terminal.
A first line of "..." means that only the end of the output is shown. The commands run in a scratch checkout under a
stopped clock, so that even the times repeat. With LANAI_UPDATE_MANUAL=1, output that differs is written into the page.
"""
import contextlib
import os
import pty
import re
import select
import shlex
import signal
import subprocess
import time
import unittest
from xml.sax.saxutils import escape

from support.clock import Clock
from support.fake_torque import FakeTorque
from support.harness import BUILD, PATIENCE, ROOT, HomeTest, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
UPDATE = bool(os.environ.get("LANAI_UPDATE_MANUAL"))
NOW = 1798189200  # Friday 25 December 2026, 09:00 UTC
CHECKOUT, MAUI_HOME = "/home/you/lanai", "/var/spool/maui"  # as the pages show them

# The commands in the `sh` blocks of the README and the tutorial, which build, install or need a real Maui. Of the
# first, only the build is left out: the pages' sessions start the demo as it does.
NOT_RUN = ["contrib/quickstart demo", "contrib/quickstart test", "/usr/local/maui/bin/schedctl -k",
           f"sudo make -C {CHECKOUT}/build install"]
# The daemon acts on a change a moment after it has answered, so these are repeated until their output matches.
QUERY = re.compile(r"(lanai )?(show\w+|checkjob|diagnose|status|history|changes|whatif)\b")

QUICKSTART_WITHOUT_BUILD = """#!/bin/sh
build=$(cd "$(dirname "$0")/../build" && pwd)
[ "$1" = demo ] && set -- start
LANAI_BINDIR=$build LANAI_SBINDIR=$build LANAI_DEMO_FILES={root}/etc/demo LANAI_DEMO_HOME=$build/demo \\
  LANAI_DEMO_STOP='contrib/quickstart stop' exec {root}/contrib/lanai-demo "$1"
"""
LANAID_ON_A_FREE_PORT = """#!/bin/sh
if [ "$MAUIHOMEDIR" = {home} ] && [ $# = 0 ]; then
  printf '%s\\n' '{port_line}' 'MUNGESOCKET {home}/no-munge' >>{home}/maui.cfg
fi
exec {build}/lanaid "$@"
"""


def blocks(text, language):
    return list(re.finditer(rf"^ *```{language}\n(.*?)^ *```$", text, re.DOTALL | re.MULTILINE))


def shell_commands(page):
    """The commands in a page's `sh` blocks, each as its words."""
    text = "".join(block[1] for block in blocks(page.read_text(), "sh")).replace("\\\n", "")
    lines = (re.sub(r"\s+# .*", "", line) for line in text.splitlines())
    return [shlex.split(command) for line in lines for command in line.split("; ")]


def masked(text):
    """Hides what depends on speed: whether the demo's first starts are confirmed yet, and the count of passes."""
    return re.sub(r"(?m)^Iterations: .*", "Iterations:", text.replace(" Starting ", "  Running "))


def abridged_like(shown, output):
    """If the page shows only the end of the output, cuts `output` at the last line that has the same first word."""
    if not shown.startswith("...\n"):
        return output
    start = ("\n" + output).rfind("\n" + shown.split()[1])
    return "...\n" + output[max(start, 0):]


def on_a_terminal(script, **options):
    """Runs a shell script, and returns its standard output and error without trailing blanks or empty last lines."""
    terminal, device = pty.openpty()
    output = b""
    with subprocess.Popen(["sh", "-c", script], stdin=subprocess.DEVNULL, stdout=device, stderr=device,
                          start_new_session=True, **options) as process:
        os.close(device)
        with contextlib.suppress(OSError):  # Linux reports the end of a terminal's output as an error
            while select.select([terminal], [], [], PATIENCE)[0] and (chunk := os.read(terminal, 65536)):
                output += chunk
            os.killpg(process.pid, signal.SIGKILL)
    os.close(terminal)
    return "".join(line.rstrip() + "\n" for line in output.decode().rstrip().splitlines())


def as_xml(tag, id_tag, records):
    """What pbsnodes -x or qstat -x prints for the fake server's nodes or jobs."""
    def elements(values):
        groups = {}
        for name, value in values.items():
            outer, _, inner = name.partition(".")
            groups[outer] = groups.get(outer, "") + (f"<{inner}>{value}</{inner}>" if inner else escape(value))
        return "".join(f"<{name}>{text}</{name}>" for name, text in groups.items() if text)
    return "<Data>" + "".join(f"<{tag}>{elements({id_tag: name, **values})}</{tag}>"
                              for name, values in records.items()) + "</Data>\n"


class Transcripts(HomeTest):
    """`self.home` is the scratch checkout. The site's Maui home and the fake server's commands are inside it."""

    def setUp(self):
        super().setUp()
        self.checkout = self.home.path.resolve()
        self.maui_home = self.checkout / "maui"
        for folder in ("build", "contrib", "maui", "pbs"):
            (self.checkout / folder).mkdir()
        for program in BUILD.iterdir():
            if program.is_file() and os.access(program, os.X_OK):
                (self.checkout / "build" / program.name).symlink_to(program.resolve())
        self.write_script("contrib/quickstart", QUICKSTART_WITHOUT_BUILD.format(root=shlex.quote(str(ROOT))))
        Clock(self.home).stop_at(NOW)
        self.home.environment.update(PATH=f"{self.checkout}/pbs:{os.environ['PATH']}", LC_ALL="C", NO_COLOR="1")
        self.session = []  # the commands so far that change the shell's state
        self.addCleanup(self.stop_daemons)

    def write_script(self, name, text):
        (self.checkout / name).write_text(text)
        (self.checkout / name).chmod(0o755)

    def daemons(self):
        """The process ids of the daemons that hold the lock of a home in the checkout."""
        found = []
        for lock in (self.checkout / "build/demo/lanai.lock", self.maui_home / "lanai.lock"):
            with contextlib.suppress(OSError, ValueError):
                pid = int(lock.read_text())
                for descriptor in os.scandir(f"/proc/{pid}/fd"):
                    with contextlib.suppress(OSError):
                        found += [pid] if os.readlink(descriptor) == str(lock) else []
        return found

    def stop_daemons(self):
        for pid in self.daemons():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.await_no_daemon()

    def await_no_daemon(self):
        deadline = time.monotonic() + PATIENCE
        while self.daemons():
            self.assertLess(time.monotonic(), deadline, "a daemon has not stopped")
            time.sleep(0.02)

    def shell(self, command):
        """Returns the command's output, with this run's paths and port as the pages show them."""
        command = command.replace(MAUI_HOME, str(self.maui_home))
        output = on_a_terminal("\n".join([*self.session, command]), cwd=self.checkout, env=self.home.environment)
        if command.startswith(("export ", "cd ")):
            self.session.append(command)
        if command.endswith("schedctl -k"):
            self.await_no_daemon()
        output = output.replace(str(self.maui_home), MAUI_HOME).replace(str(self.checkout), CHECKOUT)
        return re.sub(r"http://127\.0\.0\.1:\d+", "http://127.0.0.1:9640", output)

    def output_of(self, command, shown):
        """Returns `shown` itself if the output matches it."""
        deadline = time.monotonic() + (2 if UPDATE else PATIENCE)
        while masked(output := abridged_like(shown, self.shell(command))) != masked(shown):
            if not QUERY.match(command) or time.monotonic() > deadline:
                return output
            time.sleep(0.05)
        return shown

    def check_page(self, page):
        for block in blocks(page.read_text(), "console"):
            transcript = ""
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block[1], re.MULTILINE):
                output = self.output_of(command, shown)
                if not UPDATE:
                    self.assertEqual(shown, output, f"{page.name}: {command}")
                transcript += f"$ {command}\n{output}"
            if UPDATE:
                page.write_text(page.read_text().replace(block[0], f"```console\n{transcript}```", 1))

    def start_demo(self):
        self.assertIn("ACTIVE JOBS", self.shell("contrib/quickstart demo"))

    def start_site(self, config):
        """A fake TORQUE with four jobs, and a home in which Maui has held one. `config` is pointed at that server."""
        server = FakeTorque(self.checkout)
        self.addCleanup(server.close)
        for user, minutes_ago, resources in (("alice", 50, "nodes=3:ppn=8,walltime=02:00:00"),
                                             ("bob", 40, "nodes=2:ppn=8,walltime=01:00:00"),
                                             ("alice", 30, "nodes=1:ppn=4,walltime=00:30:00"),
                                             ("carol", 20, "nodes=1:ppn=4,walltime=00:30:00")):
            submitted = str(NOW - 60 * minutes_ago)
            server.submit(resources, quietly=True, euser=user, ctime=submitted, qtime=submitted, mtime=submitted)
        server.slots.update({(f"node0{node}", slot): "1.head" for node in (1, 2, 3) for slot in range(8)})
        server.jobs["1.head"].update(job_state="R", substate="42", start_time=str(NOW - 45 * 60), start_count="1",
                                     exec_host="node01/0-7+node02/0-7+node03/0-7")
        (self.maui_home / "maui.ck").write_text(
            f'JOB 4 {NOW - 60} <job EEWDuration="600" Hold="4" SuspendDuration="0" SysPrio="0"></job>\n')
        for command, xml in (("pbsnodes", as_xml("Node", "name", server.list_nodes())),
                             ("qstat", as_xml("Job", "Job_Id", server.jobs))):
            self.write_script(f"pbs/{command}", f"#!/bin/sh\nprintf %s {shlex.quote(xml)}\n")
        port_line, manager_line = server.config.splitlines()
        manager_line += f" ACCOUNTINGDIR={self.checkout}/pbs"
        (self.maui_home / "maui.cfg").write_text(re.sub(r"(?m)^RMCFG.*", manager_line, config))
        # The daemon needs a free SERVERPORT. The line is added only as the daemon starts to schedule, because with it
        # check-config reports on this host's MUNGE.
        (self.checkout / "build/lanaid").unlink()
        self.write_script("build/lanaid", LANAID_ON_A_FREE_PORT.format(
            home=self.maui_home, port_line=port_line, build=shlex.quote(str(BUILD.resolve()))))
        return server

    def test_the_readme(self):
        self.start_demo()
        self.check_page(ROOT / "README.md")

    def test_the_tutorial(self):
        page = ROOT / "docs/tutorial.md"
        self.start_site(blocks(page.read_text(), "cfg")[0][1])
        self.check_page(page)

    def test_the_page_on_the_servers_rules(self):
        server = self.start_site("RMCFG[base] TYPE=PBS\n")
        server.queues["batch"]["hostlist"] = "node01"
        server.server["node_pack"] = "True"
        self.shell(f"export MAUIHOMEDIR={MAUI_HOME} PATH=$PWD/build:$PATH")
        self.check_page(ROOT / "docs/server-rules.md")

    def test_the_other_pages_on_the_demo(self):
        self.start_demo()
        self.shell("export MAUIHOMEDIR=$PWD/build/demo PATH=$PWD/build:$PATH")
        for page in PAGES:
            if page.name not in ("README.md", "tutorial.md", "server-rules.md"):
                with self.subTest(page.name):
                    self.check_page(page)


class CommandsThatAreNotRun(unittest.TestCase):
    def test_those_of_the_readme_and_the_tutorial_are_all_listed(self):
        shown = [*shell_commands(ROOT / "README.md"), *shell_commands(ROOT / "docs/tutorial.md")]
        self.assertEqual([" ".join(words) for words in shown], NOT_RUN)

    def test_quickstart_knows_each_subcommand_and_the_makefile_installs(self):
        script = (ROOT / "contrib/quickstart").read_text()
        for page in PAGES:
            for subcommand in re.findall(r"contrib/quickstart (\w+)", page.read_text()):
                self.assertRegex(script, rf"\n  {subcommand}\)", page.name)
        self.assertIn("include $(srcdir)/install.am", (ROOT / "Makefile.am").read_text())

    def test_the_flags_of_lanais_commands_exist(self):
        for page in PAGES:
            for program, *words in shell_commands(page):
                program = os.path.basename(program)
                if not (ROOT / f"docs/man/{program}.1").exists() or program == "lanai-demo":
                    continue
                result = run(*(words[:1] if program == "lanai" else [program]), "--help")
                self.assertEqual(result.returncode, 0, f"{page.name}: {program} {words}")
                for flag in (word for word in words if re.fullmatch(r"--?[a-zA-Z][\w-]*", word)):
                    self.assertRegex(result.stdout, rf"(?<![\w-]){flag}\b", f"{page.name}: {program}")


def without_code_blocks(page):
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text())


def anchors(page):
    """The anchors that GitHub makes of a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", without_code_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_every_relative_link_and_anchor_resolves(self):
        broken = []
        for page in [*PAGES, *ROOT.glob("CONTRIBUTING.md")]:
            for link in re.findall(r"\]\((?!\w+://)([^)\s]+)\)", without_code_blocks(page)):
                file, _, anchor = link.partition("#")
                target = page.parent / file if file else page
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{page.name}: {link}")
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        self.assertEqual([page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme], [])
