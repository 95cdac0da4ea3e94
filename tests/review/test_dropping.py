import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.review.drafts import make_draft, replace_in, snapshot
from thrice.errors import UserError
from thrice.review.queue.drafts import find_draft
from thrice.review.queue.dropping import apply_drop, plan_drop
from thrice.review.queue.numbered_steps import numbered_steps, without_steps
from thrice.review.queue.step_references import renumbered

BODY = """
# Ship pots

## When to use

1. Not a step.

## Operations

| Input | Comes from | Example |
|---|---|---|
| `<batch>` | step 2 | `b-41` |
| `<shelf>` | step 1 | `top` |
| `<crate>` | step 3 | `c-7` |

1. List the shelves.
2. Load the kiln.
   ```sh
   kiln load <shelf>
   1. echo step 3
   ```
3. Fire it. The command is in [commands.md](commands.md), under step 3.
4. Ship what step 2 loaded and step 3 fired.
   ```sh
   kiln ship <crate> "step 3"
   ```

It has worked when step 2 prints "loaded".

### Watch out

- If step 2 fails, run `kiln clean`
  and try again.

## Safety

- Steps 2 (`kiln load`) and 4 (`kiln ship`) publish to a remote. Ask the user to confirm first.
"""
WITHOUT_THE_SECOND = """
# Ship pots

## When to use

1. Not a step.

## Operations

| Input | Comes from | Example |
|---|---|---|
| `<batch>` | the task | `b-41` |
| `<crate>` | step 2 | `c-7` |

1. List the shelves.
2. Fire it. The command is in [commands.md](commands.md), under step 2.
3. Ship what a step that was dropped loaded and step 2 fired.
   ```sh
   kiln ship <crate> "step 3"
   ```

## Safety

- Step 3 (`kiln ship`) publishes to a remote. Ask the user to confirm first.
"""
SIDE = "# Commands\n\n## Step 3\n\n```sh\nkiln fire <batch> $1\n```\n"


def test_the_rest_is_renumbered_and_what_spoke_only_of_the_step_goes():
    assert without_steps(BODY, SIDE, [2]) == (WITHOUT_THE_SECOND, SIDE.replace("Step 3", "Step 2"))


def test_an_emptied_table_goes_and_an_emptied_safety_section_says_so():
    body, side = without_steps(BODY, SIDE, [2, 3, 4])
    assert "## Operations\n\n1. List the shelves.\n\n## Safety\n\n- No step is known to publish" in body
    assert side == "# Commands\n"


def test_a_warning_that_only_ends_with_the_step_is_kept():
    body = "1. One.\n2. Two.\n\n## Safety\n\n- Never fire wet clay. See step 2.\n"
    assert "- Never fire wet clay. See a step that was dropped." in without_steps(body, "", [2])[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Repeat steps 1-4.", "Repeat steps 1, 2 and 3."),
        ("Steps 2 to 3, then step 4, 3 times.", "Step 2, then step 3, 3 times."),
        ("If steps 3 or 4 fail", "If steps 2 or 3 fail"),
        (
            "step 1, `step 3`, footstep 3, step 30, step 2026",
            "step 1, `step 3`, footstep 3, step 30, step 2026",
        ),
    ],
)
def test_mentions(before, after):
    assert renumbered(before, {1: 1, 2: 0, 3: 2, 4: 3}, "") == after


@given(st.sets(st.integers(1, 12), min_size=1, max_size=11), st.booleans())
def test_every_kept_step_keeps_its_command_and_its_mention(dropped, is_loose):
    def text(names):
        steps = [
            f"{n}. Do {name}.\n" + "".join(f"{' ' * len(f'{n}. ')}{line}\n" for line in ("```", name, "```"))
            for n, name in enumerate(names, 1)
        ]
        remarks = "".join(f"- Step {n} is {name}.\n" for n, name in enumerate(names, 1))
        return ("\n" if is_loose else "").join(steps) + f"\n## Notes\n\n{remarks}"

    names = "abcdefghijkl"
    kept = [name for n, name in enumerate(names, 1) if n not in dropped]
    body = without_steps(text(names), "", dropped)[0]
    assert body.lstrip("\n") == text(kept) and len(numbered_steps(body)) == len(kept)


def test_the_command_needs_no_editor_and_keeps_a_backup(repo):
    folder = make_draft(repo)
    before = (folder / "SKILL.md").read_text()
    replace_in(
        folder / "SKILL.md",
        "# ship-pots\n",
        "# ship-pots\n\nEnds with `kiln pack-ship-pots --batch <batch>`.\n",
    )
    result = repo.thrice("edit", "ship-pots", "--drop-step", "1", "--drop-step", "3")
    assert "-   kiln load-ship-pots" in result.stdout
    assert "It still mentions `kiln pack" in result.stderr
    after = (folder / "SKILL.md").read_text()
    assert after.endswith(
        "## Operations\n\n1. Step 1.\n   ```sh\n   kiln fire-ship-pots --batch <batch>\n   ```\n"
    )
    assert after.split("---")[1] == before.split("---")[1]
    assert "kiln load" in next(repo.workspace.state.glob("backups/ship-pots-*/SKILL.md")).read_text()
    assert [step["number"] for step in repo.json("show", "ship-pots")["evidence"]["steps"]] == [0, 1, 0]


@pytest.mark.parametrize(
    ("kind", "numbers", "message"),
    [
        ("routine", "4", "no step 4"),
        ("routine", "0", "no step 0"),
        ("routine", "123", "every step"),
        ("trap", "1", "no step"),
    ],
)
def test_a_drop_that_makes_no_sense_changes_nothing(repo, kind, numbers, message):
    make_draft(repo, kind=kind)
    before = snapshot(repo)
    assert (
        message in repo.thrice("edit", "ship-pots", *(f"--drop-step={n}" for n in numbers), status=1).stderr
    )
    assert snapshot(repo) == before


def test_a_draft_that_changed_since_the_diff_is_left_alone(repo):
    folder = make_draft(repo)
    drop = plan_drop(find_draft(repo.workspace, "ship-pots"), [1])
    replace_in(folder / "SKILL.md", "Fires", "Bakes")
    with pytest.raises(UserError, match="not the text that was shown"):
        apply_drop(repo.workspace, drop)
    assert "Bakes" in (folder / "SKILL.md").read_text()
