"""Writes a companion as a rule: after changing this, do that."""

from pathlib import PurePosixPath

from thrice.drafting.evidence import Rule, entities_of, excerpt, members_of, rule_candidate
from thrice.drafting.generalise import Use, template_of
from thrice.drafting.markdown import code
from thrice.drafting.parameters import Parameters
from thrice.mining.detectors.companions import FILE, FOLDER, NAMESAKE, Change, Companion
from thrice.mining.knowledge import RECORDS
from thrice.model.candidates import COMPANION, Candidate
from thrice.text import count, join_words


def describe_companion(companion: Companion) -> Candidate:
    steps = companion.causes + companion.responses
    candidate = rule_candidate(COMPANION, companion, _rule(companion), members_of(steps))
    if companion.cause:
        candidate.why = (
            f"Needed in {companion.sessions} of the {companion.out_of} sessions that made this change."
        )
    else:
        candidate.why = f"Had to be put back in {count(companion.sessions, 'session')}."
    candidate.sample_run = [excerpt(step) for step in (*companion.causes[-1:], companion.responses[-1])]
    if companion.is_lead and companion.beside:
        candidate.plan.observations = [
            f"These usually changed too: {join_words([*map(code, companion.beside)])}"
        ]
    candidate.entities = entities_of(steps)
    changes = [change for change in (companion.cause, companion.target) if isinstance(change, Change)]
    candidate.plan.paths = [change.path for change in changes if change.kind in (FILE, FOLDER)]
    return candidate


def _rule(companion: Companion) -> Rule:
    cause, target = companion.cause, companion.target
    if cause is None:
        path = str(target)
        text = (
            f"{code(path)} gets rewritten as a side effect of other commands. Unless you meant to change it,"
        )
        text += f" run {code(f'git restore {path}')} before you commit."
        return Rule(
            f"Restore {PurePosixPath(path).name} before you commit", text, "before you commit", [path]
        )
    when, name = _occasion(cause), PurePosixPath(cause.path.partition("*")[0]).name or "file"
    if isinstance(target, str):
        uses = [Use(run, step) for run, step in enumerate(companion.responses)]
        text = f"{when}, run {code(template_of(uses, Parameters()))}"
        generated = join_words([code(path) for path in companion.generated])
        text += f", and commit {generated} with it." if generated else "."
        return Rule(f"Run {target.split(' run ')[-1]} after {name} changes", text, when, [target])
    if target.kind == NAMESAKE:
        example = companion.responses[-1].path
        text = (
            f"{when}, update the {code(target.path)} of the part that you changed, such as {code(example)}."
        )
    elif PurePosixPath(target.path).stem.lower() in RECORDS:
        text = f"{when}, add an entry to {code(target.path)}, in the same change."
    else:
        text = f"{when}, update {code(target.path)} to match, in the same change."
    other = PurePosixPath(target.path).name
    title = f"Keep {other} files in step" if other == name else f"Update {other} with {name}"
    return Rule(title, text, when, [other, *[name] * (cause.kind == FILE)])


def _occasion(cause: Change) -> str:
    if cause.kind == FILE:
        return f"After changing {code(cause.path)}"
    if cause.kind == FOLDER:
        return f"After changing code under {code(cause.path)}"
    folder, _, suffix = cause.path.partition("*")
    if suffix.startswith("/"):
        return f"After adding a folder with a {code(suffix[1:])} under {code(folder)}"
    kind = f"a {code(suffix)} file" if suffix else "a file"
    return f"After adding {kind}" + (f" under {code(folder)}" if folder != "/" else "")
