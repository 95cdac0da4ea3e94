"""Titles for steps, from the descriptions that agents attach to their commands."""

import re
from collections import defaultdict
from collections.abc import Sequence

from thrice.drafting import phrases
from thrice.mining.knowledge import CHECK_OF_WORD, ORDERS, STOP_WORDS, VERBS
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import BUILDS_BINARY, LOCALLY, Role, check_of, key_words, role_of
from thrice.mining.steps.vocabulary import SCRATCH_BUILD
from thrice.mining.words import content_stems
from thrice.model.events import Event

_NAME = re.compile(r"(?<= )[A-Z][a-z]+(?:[A-Z][a-z]+)?\b")
_NARRATION = re.compile(r"\b(?:I|[Ww]e)\b|[.!:;] |^(?:The|That|This|It|Both|All|Now)\b")
_STATEMENT = re.compile(r"\b(?:is|are|was|has|have|now)\b")
_NAME_SHARE = 0.8
_MAX_TITLE_WORDS = 9
_WORTH_SAYING = 0.4  # a word belongs in a title when this share of sessions used it


def title_of(steps: Sequence[Step], *, is_thin: bool = False) -> str:
    """Where the evidence is thin, one description has to do."""
    key = steps[0].key
    if role_of(key) in (Role.FILLER, Role.FLOW) and key in phrases.TITLES:
        return phrases.TITLES[key]
    calls = [step.event for step in steps if step.alone]
    described = [text for _, text in _descriptions(calls) if is_thin and "`" not in text]
    return (
        agreed_description(calls)
        or min(sorted(described), key=len, default="").rstrip(".")
        or title_from_key(key)
    )


def _descriptions(calls: Sequence[Event]) -> set[tuple[str, str]]:
    """With their sessions. Some agents narrate ("The tests pass. Now I will…"); a title is an order."""
    described = ((call.session, str(call.payload.get("description", "")).strip()) for call in calls)
    return {(session, text) for session, text in described if text and _is_order(text)}


def _is_order(description: str) -> bool:
    opens_with_verb = description.split()[0].lower() in ORDERS
    return not _NARRATION.search(description) and (opens_with_verb or not _STATEMENT.search(description))


def agreed_description(calls: Sequence[Event]) -> str:
    """The description that sessions agree on most, without the words of any single occasion."""
    descriptions = _descriptions(calls)
    sessions: dict[str, set[str]] = defaultdict(set)
    for session, text in descriptions:
        for word in content_stems(text):
            sessions[word].add(session)
    total = len({session for session, _ in descriptions})
    if total < 2:
        return ""
    recurring = {word for word, found in sessions.items() if len(found) >= max(2, total / 5)}
    # A name, such as a reviewer's, belongs only if nearly every occasion had it.
    names = {word for _, text in descriptions for name in _NAME.findall(text) for word in content_stems(name)}
    recurring -= {word for word in names if len(sessions[word]) < _NAME_SHARE * total}
    titles = sorted({_recurring_part(text, recurring) for text in {text for _, text in descriptions}} - {""})

    def agreement(title: str) -> float:
        return sum(len(sessions[word]) / total - _WORTH_SAYING for word in set(content_stems(title)))

    best = max(titles, key=lambda title: (round(agreement(title), 2), -len(title)), default="")
    return best[:1].upper() + best[1:]


def with_fuller_object(title: str, others: Sequence[str]) -> str:
    """ "Reply to comment", beside "Fetch PR review comments", becomes "Reply to PR review comments"."""
    words = title.split()
    start = len(words)
    while start > 1 and _is_noun(words[start - 1]):
        start -= 1
    best = words[start:]
    for other in (other.split() for other in others if best):
        for end, word in enumerate(other):
            first = end
            while first > max(1, end - 2) and _is_noun(other[first - 1]):
                first -= 1
            if content_stems(word) == content_stems(words[-1]) and end + 1 - first > len(best) == 1:
                best = [*other[first:end], word.removesuffix("s") + "s"]
    return " ".join(words[:start] + best)


def _is_noun(word: str) -> bool:
    return word.lower() not in STOP_WORDS and (word == "review" or word not in VERBS - {"comment"})


def in_sentence(title: str) -> str:
    return title if title[1:2].isupper() else title[:1].lower() + title[1:]


def _recurring_part(text: str, recurring: set[str]) -> str:
    kept: list[str] = []
    for word in re.sub(r"\s*\([^)]*\)?|[`*<>|]", "", text).split()[:_MAX_TITLE_WORDS]:
        if re.fullmatch(r"#?\d+|v?\d+\.[\d.]+", word) or (
            kept and word[0].isupper() and not recurring.issuperset(content_stems(word))
        ):
            continue
        if not recurring.issuperset(content_stems(word)):
            break
        kept.append(word)
    while kept and kept[-1].lower() in STOP_WORDS - {"up", "out"}:
        kept.pop()
    if kept[-2:-1] == ["and"] and kept[-1] in VERBS and len(kept) < len(text.split()):
        del kept[-2:]  # the verb has lost its object
    is_stump = len(kept) == 2 and len(text.split()) > 3 and kept[0].lower() not in ("run", *CHECK_OF_WORD)
    return " ".join(kept).rstrip(".,:;") if len(kept) > 1 and not is_stump else ""


def title_from_key(key: str) -> str:
    if key in phrases.TITLES:
        return phrases.TITLES[key]
    if key.startswith("mcp__"):
        # A gateway's tools are named for the service behind it: `github.create_issue`.
        service = key.rpartition("__")[2].rpartition(".")[0] or key.split("__")[1]
        server = re.split(r"[-_](?:server|mcp)\b", service)[0]
        action = " ".join(word for word in key_words(key) if word != server.lower())
        return f"{action.capitalize()} in {server.capitalize()}" if action else f"Ask {server.capitalize()}"
    if key.startswith(SCRATCH_BUILD) or key.endswith(BUILDS_BINARY):
        return "Build a scratch binary" if key.endswith(BUILDS_BINARY) else "Run it, and read what it prints"
    if key.endswith(LOCALLY):
        return "Call it, and check the answers"
    if check_of(key):
        return phrases.CHECKS[check_of(key)]["title"]
    program, *subcommands = key.split()
    if method := next((word for word in subcommands if word.isupper()), ""):
        words = key_words(subcommands[-1]) if subcommands[-1] != method else ["the", "request"]
        verb = (
            []
            if len(words) > 1 and method == "POST" and words[0] != "the"
            else ["fetch" if method == "GET" else "send"]
        )
        return " ".join(verb + words).capitalize()
    task = key_words(" ".join(word for word in subcommands if word != "run")) or key_words(
        program.rpartition("/")[2].partition(".")[0]
    )
    verbs = [word for word in task if word in ORDERS]
    if len(verbs) == 1 and len(task) > 1:
        return " ".join(verbs + [word for word in task if word not in verbs]).capitalize()
    return f"{verbs[0].capitalize()} with `{program}`" if verbs and subcommands else f"Run `{key}`"
