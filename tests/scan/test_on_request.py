import pytest


def drafted(repo, *arguments):
    (draft,) = repo.json("draft", *arguments)["drafts"]
    return (repo.path / draft["path"] / "SKILL.md").read_text()


def release(repo, hours_ago=5, version="1.2.0"):
    session = repo.session(hours_ago).say("please cut a release of the gizmo")
    session.run(f"zorp stamp {version}", description="Stamp the version")
    return session.run("zorp upload --channel stable", description="Upload the package")


def other_work(repo, hours_ago=3):
    repo.session(hours_ago).say("make the button blue").edit("ui/button.css").run("quux paint").save()


def test_a_topic_is_drafted_from_one_turn_and_called_thin(repo):
    release(repo).save()
    other_work(repo)
    printed = repo.thrice("draft", "--about", "make a skill for how I release").stdout
    assert "thin: 1 run in 1 session" in printed
    text = repo.read("skills/drafts/release/SKILL.md")
    assert "Upload the package" in text and "zorp upload --channel stable" in text
    assert "quux" not in text


def test_a_topic_is_found_by_what_was_run(repo):
    repo.session(5).say("get it out of the door").run("zorp deploy --to pond").save()
    other_work(repo)
    assert "zorp deploy --to pond" in drafted(repo, "--about", "deploying")


def test_a_topic_is_found_by_another_word_for_it(repo):
    repo.session(5).say("raise an issue in the ledger").run("zorp jot --board pond").save()
    other_work(repo)
    assert "zorp jot" in drafted(repo, "--about", "tickets")


def test_a_topic_without_spaces(repo):
    repo.session(5).say("幫我部署到測試環境").run("zorp lift --to pond").save()
    other_work(repo)
    assert "zorp lift" in drafted(repo, "--about", "部署")


def test_what_was_mined_on_the_topic_is_drafted_and_only_once(repo):
    for day in range(4):
        release(repo, 24 * day + 1, f"1.{day}.0").save()
    (found,) = repo.json("scan")["candidates"]
    assert found["cluster_id"] in drafted(repo, "--about", "releasing")
    assert "Already drafted" in repo.thrice("draft", "--about", "how I release").stdout
    assert len(repo.json("list")["drafts"]) == 1


def test_no_match_drafts_nothing_and_shows_the_nearest(repo):
    for day in range(4):
        release(repo, 24 * day + 1).save()
    refused = repo.thrice("draft", "--about", "cut the kubernetes certificates", status=1)
    assert "Nothing in your history" in refused.stderr and "release" in refused.stderr
    assert repo.json("list")["drafts"] == []


def test_a_session_keeps_what_worked_and_leaves_out_dead_ends(repo):
    other_work(repo, 9)
    session = repo.session(1).say("set up the pond database")
    session.fail("quux conjure", "error: the wand is missing").run("npm install wand-kit")
    session.edit("wrong.js").run("git restore wrong.js").run("npm uninstall wand-kit").edit("pond.js")
    session.fail("zorp fill --deep", "error: unknown flag: --deep").run("zorp fill").run("zorp stock").save()
    text = drafted(repo, "--session", "last")
    steps, _, warnings = text.partition("### Watch out")
    assert "name: set-up-pond-database" in text
    assert steps.index("pond.js") < steps.rindex("zorp fill") < steps.rindex("zorp stock")
    assert not any(word in steps for word in ("quux", "wand", "wrong.js", "--deep"))
    assert "--deep" in warnings


def test_a_session_that_only_edits(repo):
    repo.session(1).say("reword the greeting").edit("greet.js").save()
    assert "`greet.js`" in drafted(repo, "--session", "last")


def test_a_session_by_the_start_of_its_id_can_be_approved_and_verified(repo):
    session = release(repo)
    session.save()
    other_work(repo)
    (draft,) = repo.json("draft", "--session", session.id[:8])["drafts"]
    repo.thrice("scan")
    repo.thrice("approve", draft["name"])
    repo.thrice("verify")
    repo.thrice("validate")
    assert "zorp stamp" in repo.read(f"skills/{draft['name']}/SKILL.md")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--session", "nonesuch"], 1, "make the button blue"),
        (["--about", " "], 1, "needs a topic"),
        (["--about", "x", "--session", "last"], 2, "only one of them"),
    ],
)
def test_bad_requests(repo, arguments, status, message):
    other_work(repo)
    assert message in repo.thrice("draft", *arguments, status=status).stderr


def test_no_history(repo):
    assert "thrice doctor" in repo.thrice("draft", "--session", "last", status=1).stderr
