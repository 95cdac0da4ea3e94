"""Turns a scanned session into evidence: at most one memory for each term, however often it came up."""

from hashlib import sha256

from thrice.identity.language.mentions import quoted_mentions
from thrice.identity.records import AVOIDS, PROMPT, TOOL, USES, Memory, Mention
from thrice.identity.technologies import used_in
from thrice.identity.vocabulary import Vocabulary
from thrice.model.activity import Activity
from thrice.text import one_line

_PROMPT_CHARACTERS = 600  # what follows is nearly always pasted
_QUOTE_CHARACTERS = 200


def observe(activity: Activity, vocabulary: Vocabulary) -> list[tuple[Memory, Mention]]:
    """Use outranks talk, but an instruction, or a word against a tool, outranks what the agent ran."""
    found: dict[str, tuple[str, str, str, Mention]] = {}
    for ts, prompt in activity.prompts:
        # A prompt is full of the project's own names, so only the vocabulary's count.
        for sentence, mention in quoted_mentions(prompt[:_PROMPT_CHARACTERS], vocabulary, learn_names=False):
            found[mention.name] = (PROMPT, ts, sentence, mention)
    for name, proof in used_in(activity).items():
        mention = found[name][3] if name in found else Mention(name, USES)
        is_instruction = name in found and any(said in found[name][2] for _, said in activity.corrections)
        if mention.stance != AVOIDS and not is_instruction:
            found[name] = (TOOL, activity.ts, proof, mention)
    return [
        (Memory(one_line(quote, _QUOTE_CHARACTERS), ts, (), source, _key(activity.session, name)), mention)
        for name, (source, ts, quote, mention) in found.items()
    ]


def possible_keys(activity: Activity, vocabulary: Vocabulary) -> list[str]:
    """The keys under which earlier scans may have stored this session's evidence."""
    return [_key(activity.session, name) for name in vocabulary.terms]


def _key(session: str, name: str) -> str:
    return sha256(f"session\n{session}\n{name}".encode(errors="replace")).hexdigest()[:32]
