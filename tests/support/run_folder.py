"""Runs the test_*.py modules of one folder, without its subfolders: python3 -m support.run_folder FOLDER [FLAG ...]"""
import sys
import unittest
from pathlib import Path

if __name__ == "__main__":
    folder, *flags = sys.argv[1:]
    modules = [".".join(file.with_suffix("").parts) for file in sorted(Path(folder).glob("test_*.py"))]
    if not modules:
        sys.exit(f"{folder} has no tests")
    unittest.main(module=None, argv=["unittest", *flags, *modules])
