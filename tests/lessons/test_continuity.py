import pytest

from tests.lessons.helpers import SECRET, descriptions
from thrice.lessons.continuity import parse_continuity
from thrice.lessons.learning import learn_lessons

NOTES = """\
# Patterns of the shop

- Not a learning

## Patterns Discovered
- Café names need
  **NFC** before lookup

## Mistakes Made
1. Forgot `**/*.py`
   - so nothing was linted

```
- code, not a bullet
```

## What Worked Well
* Small commits
* None yet

## Next Up
- Not a learning either
"""
FOUND = [
    ("patterns", "Café names need NFC before lookup"),
    ("mistakes", "Forgot `**/*.py`; so nothing was linted"),
    ("successes", "Small commits"),
]


@pytest.mark.parametrize("place", ["CONTINUITY.md", ".loki/CONTINUITY.md", "continuity.md"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_continuity_as_people_save_it(repo, place, encoding):
    repo.write(place, NOTES.replace("\n", "\r\n").encode(encoding))
    assert [learn_lessons(repo.workspace, []).learnings for _ in range(2)] == [3, 0]
    assert [(kind, *descriptions(kind)) for kind, _ in FOUND] == FOUND


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("## Mistakes & Learnings", "mistakes"),
        ("### MISTAKES AND LEARNINGS (June)", "mistakes"),
        ("## What didn’t work", "mistakes"),
        ("## Patterns to avoid", "mistakes"),
        ("##Patterns", "patterns"),
        ("## 3. Key Learnings 💡", "patterns"),
        ("Lessons learned\n---", "patterns"),
        ("**What worked:**\n", "successes"),
        ("## Successes", "successes"),
        ("## Pattern matcher rewrite", None),
        ("## Key Decisions", None),
    ],
)
def test_heading_variants(heading, kind):
    assert parse_continuity(f"{heading}\n• One thing\n") == ([(kind, "One thing")] if kind else [])


def test_labelled_bullets_and_table_rows_are_one_learning_each():
    text = (
        "## Mistakes & Learnings\n### Pattern: stale build\n- **What Failed:** [Describe it]\n"
        "- **What Failed:** Old bundle\n- **Why It Failed:** Cached.\n- **How to Prevent:** Hash names\n\n"
        "| # | Mistake | Cure |\n|---|---|---|\n| 1 | No index | Add one |\n"
    )
    assert [said for _, said in parse_continuity(text)] == [
        "What Failed: Old bundle; Why It Failed: Cached. How to Prevent: Hash names",
        "No index; Add one",
    ]


def test_edited_continuity_is_read_again_and_redacted_with_the_repositorys_patterns(repo):
    repo.write("config/BUDGET.md", "---\nredact: ['ACME-\\d+']\n---\n")
    repo.write("CONTINUITY.md", NOTES)
    learn_lessons(repo.workspace, [])
    repo.write("CONTINUITY.md", f"{NOTES}## Mistakes\n- Sent ACME-42 and {SECRET}\n")
    assert learn_lessons(repo.workspace, []).learnings == 1
    assert descriptions("mistakes")[-1] == "Sent [REDACTED] and [REDACTED]"


def test_real_continuity_with_no_learning_headings_gives_nothing(shared):
    (sample,) = (shared / "samples/loki").glob("*.md")
    assert parse_continuity(sample.read_text(encoding="utf-8")) == []
