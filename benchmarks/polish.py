"""Measures `thrice polish --leads` in two steps, with a model's replies written in between.

    python -m benchmarks.polish prompts FOLDER HISTORY...
    python -m benchmarks.polish check FOLDER

The first scans each history and writes FOLDER/prompts/NAME.txt. Give each to a model that has seen nothing
else, and save its answer as FOLDER/replies/NAME.json. The second takes each reply through the check.
It writes what passes to FOLDER/accepted/NAME.md, and the rest, with the reasons, to FOLDER/refused/NAME.md.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.scratch import THRICE, Scratch, without_metadata


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    prompts = steps.add_parser("prompts")
    prompts.add_argument("folder", type=Path)
    prompts.add_argument("histories", type=Path, nargs="+", metavar="history")
    steps.add_parser("check").add_argument("folder", type=Path)
    arguments = parser.parse_args()
    if arguments.step == "prompts":
        write_prompts(arguments.folder.resolve(), [history.resolve() for history in arguments.histories])
    else:
        check_replies(arguments.folder.resolve())


def write_prompts(folder: Path, histories: list[Path]) -> None:
    for history in histories:
        if not history.is_dir():
            sys.exit(f"{history} is not a folder. Give the folder of an unpacked history.")
        if (folder / "scans" / history.name).exists():
            sys.exit(f"{folder} already has {history.name}, which a reply may depend on. Give a new folder.")
    for part in ("prompts", "replies"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for history in histories:
        scratch = Scratch(folder / "scans" / history.name)
        scratch.scan(history, 3)
        if prompt := scratch.run(THRICE, "polish", "--leads", "--prompt"):
            path = folder / "prompts" / f"{history.name}.txt"
            path.write_text(prompt, encoding="utf-8")
            print(f"{path}: {len(prompt):,} characters")
        else:
            print(f"{history.name} has no findings")


def check_replies(folder: Path) -> None:
    names = sorted(path.stem for path in folder.glob("prompts/*.txt"))
    if not names:
        sys.exit(f"{folder} holds no prompt. Run the `prompts` step first.")
    accepted = refused = unread = 0
    for name in names:
        try:
            drafts, refusals = _checked(folder / "scans" / name, folder / "replies" / f"{name}.json")
        except ValueError as error:
            drafts, refusals, unread = [], [], unread + 1
            print(f"{name}: {error}")
        else:
            print(f"{name}: {len(drafts)} accepted, {len(refusals)} refused")
        _save(drafts, folder / "accepted" / f"{name}.md")
        _save(refusals, folder / "refused" / f"{name}.md")
        accepted, refused = accepted + len(drafts), refused + len(refusals)
    print(f"{accepted} accepted and {refused} refused, from {len(names) - unread} of {len(names)} replies")
    sys.exit(bool(unread))


def _checked(scanned: Path, reply: Path) -> tuple[list[str], list[str]]:
    """The texts that pass and those that do not. It works on a copy, so that the step can be repeated."""
    if not reply.exists():
        raise ValueError(f"{reply} is missing")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Scratch(Path(temporary))
        shutil.rmtree(scratch.repository)
        shutil.copytree(scanned / "repository", scratch.repository)
        done = scratch.attempt(THRICE, "polish", "--leads", "--from", reply, "--json")
        if not done.stdout:
            raise ValueError(done.stderr.strip())
        result = json.loads(done.stdout)
        files = [scratch.repository / draft["file"] for draft in result["drafts"]]
        drafts = [without_metadata(file.read_text(encoding="utf-8")) for file in files]
    return drafts, ["\n".join([*refusal["problems"], "", refusal["text"]]) for refusal in result["refused"]]


def _save(texts: list[str], path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    if texts:
        numbered = (f"<!-- {path.stem} {number} -->\n{text}" for number, text in enumerate(texts, 1))
        path.write_text("\n".join(numbered), encoding="utf-8")


if __name__ == "__main__":
    main()
