"""Holds back a finding that git cannot confirm, where the text may be warning against the very thing."""

import re

from thrice.text.markdown import Part

_NEGATION = re.compile(r"(?i)\b(?:no|not|never|avoid|instead of|fails?|wrong|broken|unsupported)\b|n't\b")


def is_negated(part: Part) -> bool:
    return bool(_NEGATION.search(part.context.replace(part.text, "")))
