"""Rules that the person states: "never …", "add this to CLAUDE.md", or `thrice trap`. Each is one strike."""

import re

from thrice.mining.language.sentences import sentences_of, without_lead_in
from thrice.mining.words import content_stems

_SAME_WORDING = 0.6
_SAME_ERROR = 0.5  # of the shorter description's words, where the fix is the same
_LEAD_IN = (
    r"(?:(?:no|nope|ok|okay|also|and|but|again|please|remember|note|important|i said|i told you)\b[\s,:!-]*)*"
)
_STANDING = re.compile(
    rf"(?i)^{_LEAD_IN}(?P<rule>(?:(?:you|we) (?:should|must) )?(?:always(?! (?:seems?|the|a|been)\b)"
    r"|never(?! (?:mind|seen|heard|had|got)\b)|don'?t ever|from now on|in (?:the )?future,|going forward,"
    r"|stop (?:using|running|adding|committing)|(?:don'?t|do not) (?:use|run) \S+(?: \S+)?[,;:] (?:we )?use"
    r"|(?:we )?use \S+(?: \S+)?,? (?:not|never|instead of) \S+(?: \S+){0,3}$)\b.*)"
)
_MEMO = re.compile(
    r"(?i)(?:(?:and|so|please|can you|could you|let'?s) )*(?:add|put|note|save|write|record|document) "
    r"(?:(?:this|that|it|a (?:note|rule|line))(?: down)? )(?:to|in|into) (?:the |our |your |my )?"
    r"(?:@?(?:claude|agents|gemini)\.md|memory|rules)(?: file)?(?: that| saying)?"
)
_RULE_WORDS = frozenset(
    content_stems("always never ever remember future forward instead stop use using must")
)


def corrections_in(text: str) -> list[str]:
    """The sentences of a prompt that say how things must always be done."""
    sentences = sentences_of(text)
    statements = (sentence.rstrip(".!。！") for sentence in sentences if not sentence.endswith(("?", "？")))
    matches = map(_STANDING.match, statements)
    rules = [match["rule"] for match in matches if match] or _memos(sentences)
    return [rule for rule in rules if 3 <= len(rule.split()) <= 30]


def _memos(sentences: list[str]) -> list[str]:
    """What the person asks to have written down: the rest of that sentence, or else the one beside it."""
    for place, sentence in enumerate(sentences):
        if memo := _MEMO.search(sentence):
            beside = [sentence[memo.end() :], sentence[: memo.start()], *sentences[:place][-1:]]
            texts = (
                without_lead_in(text.strip(" ,.:;!?-")) for text in [*beside, *sentences[place + 1 :][:1]]
            )
            return [text for text in texts if len(text.split()) >= 3][:1]
    return []
