"""Importing this compiles the patterns that most commands need, so that forked processes share them."""

import gc

from thrice.drafting.render import _jinja
from thrice.identity.language.mentions import read_mentions
from thrice.identity.language.phrases import FRAMES
from thrice.identity.vocabulary import Vocabulary
from thrice.mining.steps.errors import error_line
from thrice.privacy.redact import RULES, Redactor, _compiled
from thrice.project.tasks import calls_in
from thrice.text import stem
from thrice.text.markdown import parts_of

_vocabulary = Vocabulary({"one term": "tools: {any: {Redux: Redux}}"})
for _example in FRAMES:
    read_mentions(_example.replace("X", "Redux"), _vocabulary)
for _rule in RULES:
    _compiled(_rule.pattern)
error_line("error: failed")
parts_of("# A\n\n`b` [c](d)\n")
stem("warming")
Redactor()
list(calls_in("make warm"))
for _template in ("SKILL.md.j2", "PROVENANCE.md.j2"):
    _jinja().get_template(_template)
gc.freeze()  # or each child's first collection would copy every page
