"""Writes the lint rules that keep firing as one rule."""

from collections import Counter
from pathlib import PurePosixPath

from thrice.drafting.evidence import Rule, entities_of, excerpt, members_of, rule_candidate
from thrice.drafting.markdown import code, quoted
from thrice.drafting.shared_form import shared_text
from thrice.drafting.trap_rules import commonest_keys
from thrice.mining.detectors.lint_rules import LintRules, is_in_message
from thrice.model.candidates import RULE, Candidate
from thrice.text import count, join_words, one_line


def describe_lint_rules(found: LintRules) -> Candidate:
    failures = list(dict.fromkeys(diagnostic.failure for rule in found.rules for diagnostic in rule))
    first = [diagnostic.failure for diagnostic in found.rules[0]]
    key, names = commonest_keys(first)[0], [rule[0].rule for rule in found.rules]
    listed = []
    for rule in found.rules:
        message = shared_text([(d.failure.step.event.session, d.message) for d in rule])
        message = (
            message
            if message[:1] == rule[-1].message[:1] and len(message.split()) > 2
            else min((d.message for d in rule), key=len)
        )
        listed.append(code(rule[0].rule) + (f" ({quoted(message)})" if message else ""))
    checker = "The commit hook" if key == "git commit" else code(key)
    these = "that rule" if len(listed) == 1 else "these rules"
    suffixes = Counter(
        suffix for failure in first for suffix in {PurePosixPath(edit.path).suffix for edit in failure.edits}
    )
    files = f"{code(max(sorted(suffixes), key=suffixes.__getitem__))} files" if any(suffixes) else "files"
    doing = "write a commit message" if sum(map(is_in_message, first)) > len(first) / 2 else f"edit {files}"
    text = f"{checker} keeps reporting {join_words(listed)}."
    text += f" When you {doing}, meet {these} from the start, and not after a failed run."
    rule_text = Rule(f"Write to pass {join_words(names[:2])}", text, f"whenever you {doing}", names[:1])
    steps = [failure.step for failure in failures]
    candidate = rule_candidate(RULE, found, rule_text, members_of(steps))
    candidate.why = f"Failed {count(len(failures), 'time')} in {count(found.sessions, 'session')}."
    candidate.sample_run = [one_line(excerpt(first[-1].step)), f"{names[0]}: {found.rules[0][-1].message}"]
    candidate.sample.ts, candidate.sample.session = first[-1].step.event.ts, first[-1].step.event.session
    candidate.subject, candidate.entities = key, entities_of(steps)
    return candidate
