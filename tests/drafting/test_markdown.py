"""Text from a history stays text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from thrice.text.inert import inert, is_live
from thrice.text.markdown import bullets_in

PIECES = [
    "<!--",
    "-->",
    "<head>",
    "</a>",
    "<a b='",
    "<?",
    "`",
    "``",
    "\\",
    "!",
    "[a]",
    "(b)",
    ": b",
    " ",
    "@a",
]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_no_text_becomes_html_an_image_or_a_definition(text):
    found = {}
    tokens = MarkdownIt().parse(f"- {inert(text)} end", found)
    kinds = {child.type for token in tokens for child in (token, *(token.children or ()))}
    assert not kinds & {"html_inline", "html_block", "image"} and not found.get("references")
    assert not is_live(inert(text))


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Put it in <head> first", "Put it in `<head>` first"),
        ("Open with <!-- a note", "Open with \\<!-- a note"),
        ("Run `git push <remote>` if a < b", "Run `git push <remote>` if a < b"),
    ],
)
def test_it_still_reads_as_it_did(text, written):
    assert inert(text) == written == inert(written)


def test_a_comment_mark_in_one_rule_does_not_hide_the_next():
    rules = ["Start with `<!--`.", "Or with \\<!-- too.", "Keep it short.", "End with `-->`."]
    assert bullets_in("".join(f"- {rule}\n" for rule in rules) + "<!--\n- Old\n-->\n") == rules
