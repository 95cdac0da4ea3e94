import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from tests.review.drafts import make_draft
from thrice.cli.ui.screen import show_draft
from thrice.cli.ui.source_view import diff_view, markdown_view
from thrice.review.queue.drafts import find_draft
from thrice.review.queue.evidence import gather_evidence

PIECES = [
    "\n",
    "\n",
    "---",
    "```",
    "# ",
    "|",
    "- ",
    "1. ",
    "   ",
    "a: ",
    "[/x]",
    "\x1b[8m",
    "<!-- § -->",
    "[a](§)",
]


def rendered(text):
    console = Console(width=80)
    with console.capture() as capture:
        console.print(markdown_view(text))
    return capture.get()


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_view_hides_no_comment_or_link_and_lets_no_escape_through(text):
    output = rendered(text)
    assert output.count("§") == text.count("§") and "\x1b" not in output


def test_prose_after_a_block_in_any_language_is_not_shown_as_a_command():
    assert rendered("```python\nrun()\n```\nAfter.\n").split() == ["┃", "run()", "After."]


@pytest.mark.parametrize("columns", [40, 80, 120])
def test_screen_fits_the_terminal_and_shows_the_evidence(repo, capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    make_draft(repo)
    draft = find_draft(repo.workspace, "ship-pots")
    show_draft(repo.workspace, draft, gather_evidence(repo.workspace, draft))
    screen = capsys.readouterr().out
    assert max(map(len, screen.splitlines())) <= columns
    assert screen.count("3/3") == 3 and "2026-06-01" in screen and "Done in 3 sessions." in screen


def test_the_body_comes_before_the_frontmatter_and_none_of_that_is_hidden():
    lines = rendered(
        "---\nname: pots\nallowed-tools: Bash\nmetadata:\n  a: b\n  c: d\n---\n\nBody.\n"
    ).splitlines()
    assert [line.strip() for line in lines if "─" not in line] == [
        "Body.",
        "name: pots",
        "allowed-tools: Bash",
        "metadata: a: b · c: d",
    ]


def test_a_diffs_hunk_header_is_shown_as_it_is():
    console = Console(width=80)
    with console.capture() as capture:
        console.print(diff_view(["--- a", "+++ b", "@@ -1 +1 @@", "-x", "+y"]))
    assert capture.get().startswith("@@ -1 +1 @@\n")
