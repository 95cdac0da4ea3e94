"""Stand-ins for a model."""

import json
import os
import sys
from pathlib import Path


def set_writer(code, **settings):
    """Makes a Python program the user's writer."""
    config = {"polish": {"command": [sys.executable, "-c", code], **settings}}
    path = Path(os.environ["HOME"], ".config/thrice/config.yaml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(config))
