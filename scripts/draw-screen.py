#!/usr/bin/env python3
"""Draws docs/review.svg from the demo's real review screen. Needs tmux."""

import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console
from rich.text import Text

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "review.svg"
COLUMNS, ROWS = 100, 70


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TMPDIR": home}
        environment["THRICE_NOW"] = "2026-06-05T13:00:00Z"

        def tmux(*arguments: str) -> str:
            command = ["tmux", "-u", "-S", f"{home}/tmux", *arguments]
            return subprocess.check_output(command, env=environment, text=True)

        def screen_with(text: str) -> str:
            for _ in range(100):
                if text in (screen := tmux("capture-pane", "-p", "-e")):
                    return screen
                time.sleep(0.2)
            sys.exit(f"The screen never showed {text!r}.")

        tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), sys.executable, "-m", "thrice", "demo")
        try:
            screen_with("to review")
            tmux("send-keys", "Enter")
            lines = screen_with("deciding nothing").rstrip().splitlines()
        finally:
            tmux("kill-server")
    start = next(place for place, line in enumerate(lines) if "╭" in line)
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi("\n".join(lines[start:])), crop=False)
    # Rich's template fetches a font, and the picture should need nothing.
    head, _, rest = CONSOLE_SVG_FORMAT.partition("@font-face")
    template = head.replace("<svg ", '<svg xml:space="preserve" ') + rest[rest.index(".{unique_id}-matrix") :]
    PICTURE.write_text(console.export_svg(title="thrice review", code_format=template), encoding="utf-8")


if __name__ == "__main__":
    main()
