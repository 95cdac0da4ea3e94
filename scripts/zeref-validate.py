#!/usr/bin/env python3
"""Runs `thrice validate`, setting thrice up first on a fresh checkout."""

import subprocess
import sys
from pathlib import Path

try:
    import thrice.review.checks.validation  # noqa: F401 - fails here, not later, if a dependency is missing
    from thrice.cli.main import zeref_validate
except ImportError:
    sys.exit(
        subprocess.call(["sh", str(Path(__file__).resolve().with_name("run")), "validate", *sys.argv[1:]])
    )

zeref_validate()
