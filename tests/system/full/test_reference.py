"""Tests check-config on public maui.cfg files and on Maui's list of parameters. These may not be redistributed, so they
are read from LANAI_REFERENCE."""
import csv
import json
import re
import unittest

from support.harness import REFERENCE, HomeTest, run

MAUI = REFERENCE / "maui"
DOES_NOTHING = re.compile(
    r"PSDEDICATED|\sFLAGS=|ADMIN3\s+all|ADMIN_?HOST\s|ENFORCERESOURCELIMITS|LOGFILEROLEDEPTH|TARGWEIGHT|"
    r"MAXNODES=|MAXPROC\[USER:|\]\s+PBS\s|BACKFILLPOLICY\s+ON|DEDICATED:PROCS|ATTRWEIGHT")


@unittest.skipUnless(MAUI.is_dir(), f"there is no reference folder at {MAUI}")
class Reference(HomeTest):
    def test_public_files_have_no_errors_and_every_ineffective_line_gets_a_warning(self):
        ineffective_lines = 0
        for file in sorted((MAUI / "configs").glob("*.cfg")):
            result = run("check-config", "--json", file)
            self.assertEqual(result.returncode, 0, result.stdout)
            diagnostics = json.loads(result.stdout)["diagnostics"]
            warned = {each["line"] for each in diagnostics if each["severity"] == "warning"}
            for number, line in enumerate(file.read_text(errors="replace").splitlines(), 1):
                if DOES_NOTHING.search(line.partition("#")[0]):
                    ineffective_lines += 1
                    self.assertIn(number, warned, f"{file.name}: {line}")
        self.assertGreater(ineffective_lines, 0)

    def test_every_line_of_policy_in_the_public_files_is_applied(self):
        not_policy = re.compile(r"(ADMINHOSTS|STATDIR|SIMAUTOSHUTDOWN|SIMSTOPITERATION):")
        for file in sorted((MAUI / "configs").glob("*.cfg")):
            for each in json.loads(run("check-config", "--json", file).stdout)["diagnostics"]:
                if each["severity"] == "warning" and not not_policy.match(each["message"]):
                    self.assertNotIn("not applied", each["message"], file.name)

    def test_every_name_is_applied_or_reported(self):
        known = {each["name"]: each for each in json.loads(run("parameters", "--json").stdout)["parameters"]}
        with open(MAUI / "parameters.tsv") as table:
            rows = [row for row in csv.DictReader(table, delimiter="\t") if row["type"] != "attributes"]
        for row in rows:
            self.assertEqual(row["name"] in known, row["scope"] != "NOT ACCEPTED", row["name"])
            entry = known.get(row["name"], {"status": "unknown"})
            meant = known[entry["text"]] if entry["status"] == "old name" else entry
            if meant["status"] == "applied" or row["name"] in ("RMNAME", "SRNAME", "QOSNAME"):
                continue
            family, _, attribute = row["name"].partition(".")
            self.home.configure(f"{family}[x] {attribute}=1" if attribute else f"{family} 1")
            self.assertRegex(self.home.output("check-config"), "not applied|no effect|not needed", row["name"])
