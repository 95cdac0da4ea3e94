"""Measures drafts on real histories, in steps, with fresh models as writers and graders in between.

    python -m benchmarks.quality prompts FOLDER HISTORY... [--projects OUTLINES]
    python -m benchmarks.quality take FOLDER
    python -m benchmarks.quality shuffle FOLDER [--rival NAME=REPLIES]...
    python -m benchmarks.quality score FOLDER --keys KEYS...

`prompts` scans each history in a repository that holds its outline, if there is one. It writes
FOLDER/NAME/prompt.txt, and the drafts made with no model. Save a model's answer beside it as reply.json.
`take` checks the replies, and writes repair.txt where drafts were refused: save the answer to that as
repair.json, and run it again. `shuffle` mixes the drafts of every source, unnamed, into drafts.md. A rival's
are in REPLIES/NAME/reply.json, each with a name, description and body. Save a grader's verdicts as
grades.json: {"1": {"grade": "A"}, ...}. `score` counts the grades, and the key items that were found.
"""

import argparse
import json
import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benchmarks.scratch import THRICE, Scratch
from thrice.review.checks.content import rule_text
from thrice.workspace.skills import read_skill

READER, ALONE = "thrice with a reader", "thrice alone"
# Stands in for the model: it gives the saved replies in turn, and keeps a prompt that has none yet.
_WRITER = """
import pathlib, sys
folder, prompt = pathlib.Path(sys.argv[1]), sys.stdin.read()
name = "repair" if "thrice refused those below" in prompt else "reply"
if name == "repair":
    (folder / "repair.txt").write_text(prompt)
answer = folder / f"{name}.json"
print(answer.read_text() if answer.exists() else '{"drafts": []}')
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=("prompts", "take", "shuffle", "score"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("histories", type=Path, nargs="*", metavar="history")
    parser.add_argument("--projects", type=Path)
    parser.add_argument("--rival", action="append", default=[])
    parser.add_argument("--keys", type=Path, nargs="+", default=[])
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    cases = sorted(path.parent for path in folder.glob("*/prompt.txt"))
    if arguments.step == "prompts":
        for history in arguments.histories:
            write_prompt(folder / history.name, history.resolve(), arguments.projects)
    elif not cases:
        sys.exit(f"{folder} holds no prompt. Run the `prompts` step first.")
    elif arguments.step == "score":
        score(cases, arguments.keys)
    else:
        for case in cases:
            take(case) if arguments.step == "take" else shuffle(case, arguments.rival)


def write_prompt(case: Path, history: Path, projects: Path | None) -> None:
    if case.exists():
        sys.exit(f"{case} exists, and a reply may depend on it. Give a new folder.")
    scratch = Scratch(case / "scan")
    if projects and (projects / history.name).is_dir():
        shutil.copytree(projects / history.name, scratch.repository, symlinks=True, dirs_exist_ok=True)
        scratch.run("git", "add", "--all", "--force")
        scratch.run("git", "commit", "-q", "-m", "Add the outline")
    scratch.scan(history, 3)
    prompt = scratch.run(THRICE, "draft", "--prompt")
    (case / "prompt.txt").write_text(prompt, encoding="utf-8")
    with tempfile.TemporaryDirectory() as temporary:
        copy = _copy_of(case, Path(temporary))
        found = {one["cluster_id"] for one in copy.thrice("candidates")["candidates"]}
        drafts = [one for one in copy.thrice("draft")["drafts"] if one["cluster_id"] in found]
        _save(case / "alone.json", [_text_of(copy, draft) for draft in drafts])
    print(f"{case.name}: {len(prompt):,} characters; {len(drafts)} drafts with no model")


def take(case: Path) -> None:
    """It works on a copy, so that the step can be repeated."""
    if not (case / "reply.json").exists():
        return
    with tempfile.TemporaryDirectory() as temporary:
        copy = _copy_of(case, Path(temporary))
        config = copy.home / ".config/thrice/config.yaml"
        config.parent.mkdir(parents=True)
        _save(config, {"polish": {"command": [sys.executable, "-c", _WRITER, str(case)]}})
        done = copy.attempt(THRICE, "draft", "--yes", "--json")
        result = json.loads(done.stdout or sys.exit(done.stderr))
        worded = [draft for draft in result["drafts"] if draft["kind"] != "watch"]  # the rest quote a person
        _save(case / "reader.json", [_text_of(copy, draft) for draft in worded])
        _save(case / "watches.json", [_watch_of(copy, draft) for draft in result["drafts"]])
    print(f"{case.name}: {len(result['drafts'])} kept, {len(result['refused'])} refused")
    for refusal in result["refused"] + result["unwatched"]:
        print(f"  {refusal['name']}: {' '.join(refusal['problems'])}")


def shuffle(case: Path, rivals: list[str]) -> None:
    saved = {READER: case / "reader.json", ALONE: case / "alone.json"}
    drafts = [(source, text) for source, path in saved.items() if path.exists() for text in _load(path)]
    for source, _, replies in (rival.partition("=") for rival in rivals):
        if (reply := Path(replies, case.name, "reply.json")).exists():
            drafts += [
                (source, _laid_out(one["name"], one["description"], one["body"]))
                for one in _load(reply)["drafts"]
            ]
    random.Random(case.name).shuffle(drafts)
    _save(case / "sources.json", drafts)
    numbered = (f"========== Draft {number} ==========\n{text}" for number, (_, text) in enumerate(drafts, 1))
    (case / "drafts.md").write_text("\n".join(numbered), encoding="utf-8")


def score(cases: list[Path], key_folders: list[Path]) -> None:
    """A key item is found when all of its patterns match one draft."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        drafts = _load(case / "sources.json")
        grades = _load(case / "grades.json") if (case / "grades.json").exists() else {}
        for number, (source, _) in enumerate(drafts, 1):
            totals[source].update(["drafts", grades.get(str(number), {}).get("grade", "ungraded")])
        told = (
            (case / "prompt.txt").read_text(encoding="utf-8").partition("# What agents are already told")[2]
        )
        paragraphs = re.split(r"\n\s*\n|\n(?=[-*] )", told.partition("# Drafts that were")[0])
        keys = (folder / f"{case.name}.json" for folder in key_folders)
        for item in (item for key in keys if key.exists() for item in _load(key)):
            label = "said" if any(matches(item, paragraph) for paragraph in paragraphs) else "unsaid"
            finders = {source for source, text in drafts if matches(item, text)}
            print(f"{case.name:18} {item['id']:44} {label:7} {', '.join(sorted(finders))}")
            for source in {source for source, _ in drafts}:
                totals[source].update([label, *[f"{label} found"] * (source in finders)])
    for source, n in sorted(totals.items()):
        print(
            f"{source}: {n['drafts']} drafts; {n['A']} A, {n['B']} B, {n['C']} C;"
            f" key items {n['said found'] + n['unsaid found']} of {n['said'] + n['unsaid']},"
            f" and {n['unsaid found']} of the {n['unsaid']} that the project does not yet say"
        )


def matches(item: dict[str, Any], text: str) -> bool:
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in item["match"])


def _copy_of(case: Path, folder: Path) -> Scratch:
    copy = Scratch(folder)
    shutil.rmtree(copy.repository)
    shutil.copytree(case / "scan" / "repository", copy.repository, symlinks=True)
    return copy


def _text_of(scratch: Scratch, draft: dict[str, Any]) -> str:
    """Without what would tell a grader its source."""
    shown = scratch.thrice("show", draft["name"])
    body = (scratch.repository / draft["file"]).read_text(encoding="utf-8").split("---\n", 2)[2]
    body += shown["files"].get("commands.md", "")
    if draft["kind"] == "update":
        body = f"Change {shown['diff'].split()[1]}:\n\n" + shown["diff"].split("\n", 2)[2]
    return _laid_out(draft["name"], draft["description"], body)


def _watch_of(scratch: Scratch, draft: dict[str, Any]) -> dict[str, Any]:
    skill = read_skill(scratch.repository / draft["path"])
    assert skill is not None
    return {"name": skill.name, "rule": rule_text(skill), **skill.frontmatter["metadata"]}


def _laid_out(name: str, description: str, body: str) -> str:
    body = re.sub(r"\A\s*# .*\n+(?:## Rule\n+)?", "", body)
    return f"name: {name}\ndescription: {description}\n\n{body.strip()}\n"


def _load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _save(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False), encoding="utf-8")


if __name__ == "__main__":
    main()
