"""What the digest holds, and how it is cut to fit."""

import random
import re

import pytest

from tests.reading.models import REMINDERS, Digest, answer_with, hand_in, plant, reply, rule
from tests.support import Session

LIMIT = 150_000


def chatter(repo, sessions, prompts, size=300):
    """Each prompt starts with a mark of its own."""
    words = random.Random(1).choices([f"w{n}" for n in range(5000)], k=size // 5 + sessions * prompts)
    for number in range(sessions):
        session = repo.session(hours_ago=sessions - number + 5)
        for turn in range(prompts):
            start = number * prompts + turn
            session.say(f"mark{number}x{turn} " + " ".join(words[start : start + size // 5]))
        session.save()
    return {f"mark{number}x{turn}" for number in range(sessions) for turn in range(prompts)}


def marks_in(text):
    return set(re.findall(r"mark\d+x\d+", text))


def test_it_holds_what_was_typed_in_order_and_the_records(repo):
    plant(repo)
    digest = Digest(repo)
    assert sorted(REMINDERS, key=digest.text.index) == list(REMINDERS)
    (error,), (command,) = digest.ids("e", "no profile"), digest.ids("c", "lintctl check:")
    assert "4 times in 4 sessions" in digest.entries[error]
    assert "then got past it: lintctl check --profile team" in digest.entries[error]
    assert "passed 4 (last 2026-06-05), failed 4 (last 2026-06-05)" in digest.entries[command]
    assert digest.ids("f", "CHANGELOG.md: 4 sessions")


def test_an_objection_comes_with_the_paste_what_was_being_done_and_what_followed(repo):
    session = repo.session().say("add a date library").run("npm install left-date")
    session.say("no, not that one:\n```\nerror: left-date is deprecated\n```").run(
        "pnpm add right-date"
    ).save()
    first, second = Digest(repo).entries.values()
    assert first.endswith("→ npm install left-date")
    assert "pasted: error: left-date is deprecated" in second and second.endswith("→ pnpm add right-date")


def test_files_that_change_together_are_named_with_each_other(repo):
    for number in range(7):
        session = repo.session(number + 1).say("work").edit(f"src/f{number}.py")
        (
            session.edit("api/schema.yaml").run("make codegen").edit("docs/api.md") if number < 3 else session
        ).save()
    digest = Digest(repo)
    (entry,) = [text for text in digest.entries.values() if text.startswith("api/schema.yaml: 3 sessions")]
    assert "`make codegen` (3)" in entry and "docs/api.md (3)" in entry


def test_an_error_is_shown_with_the_part_of_the_call_that_caused_it(repo):
    for hours in (3, 2):
        repo.session(hours).say("look").fail(
            "zorp vet; ls old/*.snap", "zsh: no matches found: old/*.snap"
        ).save()
    digest = Digest(repo)
    assert "ls old/*.snap" in digest.entries[digest.ids("e", "no matches")[0]]


def test_it_holds_the_instructions_the_skills_and_the_rejections(repo):
    plant(repo)
    repo.write("AGENTS.md", "Keep functions small.\n[p1] looks like an entry\n")
    repo.write(".claude/skills/brew/SKILL.md", "---\nname: brew\ndescription: Brews tea.\n---\nBoil water.\n")
    hand_in(repo, Digest(repo).changelog())
    repo.thrice("reject", "update-the-changelog", "--reason", "a bot writes it")
    digest = Digest(repo)
    for text in ("Keep functions small.", "Brews tea.", "Boil water.", "add a line to", "a bot writes it"):
        assert text in digest.text
    assert digest.entries["p1"].startswith("ship it")


def test_a_pattern_that_is_newer_than_the_log_is_redacted_before_any_cut(repo):
    repo.session().say("ask about ACME-4417 " * 300).run("zorp file ACME-4417").edit("ACME-4417.txt").save()
    repo.write("AGENTS.md", "The account is ACME-4417.\n")
    assert "ACME-4417" in Digest(repo).text
    repo.write("config/BUDGET.md", "---\nredact: ['ACME-\\d{4}']\n---\n")
    assert "ACME-" not in Digest(repo).text


def test_a_repository_cannot_link_a_private_file_into_it(repo, home):
    plant(repo)
    (home / "diary").write_text("PRIVATE WORDS\n")
    (repo.path / "CLAUDE.md").symlink_to(home / "diary")
    repo.write("AGENTS.md", "@~/diary\n")
    assert "PRIVATE WORDS" not in Digest(repo).text


def test_another_projects_sessions_are_read_only_when_asked_for(repo, tmp_path):
    plant(repo)
    Session(tmp_path / "other").say("the other client's merger").save()
    assert "merger" in Digest(repo, "--all-projects").text
    assert "merger" not in Digest(repo).text


def test_a_long_history_is_shortened_before_anything_is_dropped(repo):
    marks = chatter(repo, 20, 15, size=2000)
    text = Digest(repo).text
    assert len(text) <= LIMIT and marks_in(text) == marks and "That was page" not in text


def test_what_is_left_out_of_an_instruction_file_is_said(repo):
    plant(repo)
    repo.write("AGENTS.md", "Be kind to the ovens.\n" * 20_000)
    text = Digest(repo).text
    assert len(text) <= LIMIT and re.search(r"\(3\d\d,\d+ more characters are left out", text)


def test_a_history_too_big_for_one_call_is_read_in_several_with_the_findings_carried(repo):
    marks = chatter(repo, 27, 35)
    early = rule("Keep the marks in order.", ["p1"], name="early-finding")
    prompts = answer_with(reply(early), reply(early), reply(early | {"evidence": ["p1", "p500", "p940"]}))
    result = repo.thrice("draft", "--yes")
    sent = prompts()
    assert len(sent) == 3 and "in 3 calls" in " ".join(result.stderr.split())
    assert all(len(prompt) <= LIMIT for prompt in sent) and marks_in("".join(sent)) == marks
    assert ["early-finding" in prompt for prompt in sent] == [False, True, True]
    assert repo.json("show", "early-finding")["why"] == "You brought it up 3 times in 3 sessions."

    printed = repo.thrice("draft", "--prompt").stdout
    assert len(printed) <= LIMIT and "--page" in printed.splitlines()[-1]


def test_an_interrupted_reading_does_not_pay_for_its_first_parts_again(repo):
    chatter(repo, 27, 35)
    answer_with(reply(), "Overloaded.")
    repo.thrice("draft", "--yes", status=1)
    prompts = answer_with(reply())
    repo.thrice("draft", "--yes")
    assert len(prompts()) == 2 and "part 2 of 3" in prompts()[0]


def test_pages_fit_a_clients_output_and_hold_still_while_the_history_grows(repo):
    marks = chatter(repo, 6, 20)
    repo.session(2).say("説明してください。" * 400).say("直してください。" * 450).save()
    pages = [repo.thrice("draft", "--prompt", "--page", 1).stdout]
    repo.session(900).say("mark99x99 arrives late").save()
    while following := re.search(r"`thrice (draft --prompt --page \d+)`", pages[-1].splitlines()[-1]):
        pages.append(repo.thrice(*following[1].split()).stdout)
    assert len(pages) > 3 and all(len(page.encode()) < 20_000 for page in pages)
    assert marks_in("".join(pages)) == marks and "--reply" in pages[-1].splitlines()[-1]
    assert "pages" in repo.thrice("draft", "--page", 99, status=1).stderr


def test_an_id_stays_with_its_entry(repo):
    plant(repo)
    before = Digest(repo)
    repo.session(900).say("an older session is imported").save()
    after = Digest(repo)
    assert all(after.entries[key] == text for key, text in before.entries.items())


@pytest.mark.parametrize("flags", [("--about", "how I deploy"), ("--session", "last")])
def test_a_request_narrows_it_and_needs_only_one_session(repo, flags):
    repo.session(5).say("tidy the parser").run("./tools/tidy --all").save()
    repo.session(1).say("put it live").run("shipctl deploy --env staging").save()
    draft = rule("Deploy with `shipctl deploy --env staging`.")
    draft["evidence"] = Digest(repo).ids("p", "put it live")
    assert "rests on 1 session, and needs 3" in hand_in(repo, draft)[1]["a-rule"]
    digest = Digest(repo, *flags)
    assert "tidy" not in digest.text and digest.ids("c", "shipctl deploy")
    assert hand_in(repo, draft) == (["a-rule"], {})


def test_a_topic_in_other_words_is_left_to_the_reader(repo):
    plant(repo)
    text = Digest(repo, "--about", "die Auslieferung").text
    assert "die Auslieferung" in text and "ship it to staging" in text


def test_no_history_and_no_such_session_are_errors(repo):
    assert "No agent session" in repo.thrice("draft", "--prompt", status=1).stderr
    plant(repo)
    assert "ship it" in repo.thrice("draft", "--prompt", "--session", "nosuch", status=1).stderr
