import json
import shutil

import pytest

from tests.support import run_thrice

LOG = "memory/patterns/PATTERNS.jsonl"


def logged(event="deploy", times=3, ts="2026-06-05T12:00:00Z", **fields):
    line = {"ts": ts, "agent": "user", "event": event, "target": "api", "payload": {"how": "the usual way"}}
    return (json.dumps(line | fields) + "\n") * times


def files_of(repo):
    return {p: p.read_bytes() for p in repo.path.rglob("*") if p.is_file() and ".git" not in p.parts}


def routine(repo, hours_ago):
    return repo.session(hours_ago).run("make knead").run("make bake").save()


def test_init_is_idempotent_keeps_files_and_hides_what_is_private(repo):
    repo.write("memory/MEMORY.md", "mine\n")
    repo.thrice("init")
    exclude = repo.read(".git/info/exclude")
    assert repo.json("init")["created"] == []
    assert (repo.read("memory/MEMORY.md"), repo.read(".git/info/exclude")) == ("mine\n", exclude)
    for hours in (1, 2, 3):
        routine(repo, hours)
    repo.thrice("scan")
    repo.thrice("draft")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("flags", [["--since", "all"], []])
def test_the_zeref_sample_gives_one_candidate_that_can_be_approved(repo, shared, flags):
    later = {"THRICE_NOW": "2027-01-01"} if flags else {}
    (found,) = repo.json("scan", "--from", shared / "samples/zeref", "--all-projects", *flags, env=later)[
        "candidates"
    ]
    assert (found["size"], found["score"]) == (5, 5.0)
    (draft,) = repo.json("draft")["drafts"]
    assert "sha256:demo4" in repo.read(f"{draft['path']}/PROVENANCE.md")
    repo.thrice("approve", draft["name"])
    assert repo.git("ls-files", f"skills/{draft['name']}/SKILL.md")


def test_score_is_frequency_over_hours_and_only_the_top_three_surface(repo):
    spread = logged("slow", 2, "2026-06-05T02:00:00Z") + logged("slow", 2)
    repo.write(LOG, spread + logged("alpha", 5) + logged("beta", 4) + logged("gamma", 3) + logged("rare", 2))
    assert [(c["verb"], c["score"]) for c in repo.json("scan")["candidates"]] == [
        ("alpha", 5),
        ("beta", 4),
        ("gamma", 3),
    ]
    last = repo.json("candidates", "--all")["candidates"][-1]
    assert (last["state"], last["score"]) == ("suppressed", 0.4)
    assert [event["target"] for event in repo.events() if event["agent"] == "thrice"] == [last["cluster_id"]]


@pytest.mark.parametrize(("hours", "found"), [(48, 0), (72, 1)])
def test_the_window_is_settable(repo, hours, found):
    repo.write("config/BUDGET.md", f"<!-- budget -->\n---\nwindow_hours: {hours}\nother: kept\n---\n")
    repo.write(LOG, logged(ts="2026-06-03T00:00:00Z") + logged("older", ts="2026-06-01T00:00:00Z"))
    assert len(repo.json("scan")["candidates"]) == found


def test_a_weekly_ritual_counts_and_a_candidate_stays_once_found(repo):
    for weeks in (1, 2, 3):
        routine(repo, weeks * 168)
    assert len(repo.json("scan")["candidates"]) == 1
    assert "days ago" in repo.thrice("scan", env={"THRICE_NOW": "2027-06-01"}).stdout


def test_new_members_update_the_candidate_and_keep_its_id_and_unknown_keys(repo):
    repo.write(LOG, logged())
    (before,) = repo.json("scan")["candidates"]
    file = f"memory/sync/outbound/patterns/{before['cluster_id']}.json"
    repo.write(file, json.dumps(json.loads(repo.read(file)) | {"mine": 1}))
    repo.thrice("record", stdin=logged(times=1))
    repo.thrice("record", "--event", "deploy", "--target", "api", "--payload", '{"how": "the usual way"}')
    (after,) = repo.json("scan")["candidates"]
    assert (after["cluster_id"], after["size"], json.loads(repo.read(file))["mine"]) == (
        before["cluster_id"],
        5,
        1,
    )


def test_scanning_twice_or_without_the_cache_changes_nothing(repo):
    repo.write(LOG, "".join(logged(name) for name in ("alpha", "beta", "gamma", "delta")))
    for hours in (1, 2, 3):
        routine(repo, hours)
    repo.thrice("scan")
    before = files_of(repo)
    repo.thrice("scan")
    shutil.rmtree(repo.path / ".git/thrice/cache")
    assert repo.json("scan")["new_events"] == 0
    assert files_of(repo) == before


def test_our_own_events_and_commands_never_cluster(repo):
    repo.write(LOG, logged(agent="thrice", times=5))
    for hours in (1, 2, 3):
        repo.session(hours).run("thrice scan").run("thrice list --json").run("thrice approve x").save()
    assert repo.json("scan")["candidates"] == []


@pytest.mark.parametrize("command", ["done", "stop", "status"])
def test_other_commands_scan_too_unless_detection_is_off(repo, command):
    repo.write(LOG, logged())
    repo.write("config/BUDGET.md", "---\npattern_detection: false\n---\n")
    assert "Pattern detection is off" in repo.thrice(command).stdout
    assert repo.json("candidates")["candidates"] == []
    repo.write("config/BUDGET.md", "")
    assert len(repo.json(command)["candidates"]) == 1


def test_ranking_by_score(repo):
    repo.write(LOG, logged(times=9))
    for hours in (1, 2, 3):
        routine(repo, hours)
    assert [c["kind"] for c in repo.json("scan")["candidates"]] == ["routine", "repeat"]
    repo.write("config/BUDGET.md", "---\nranking: score\n---\n")
    assert [c["kind"] for c in repo.json("scan")["candidates"]] == ["repeat", "routine"]


def test_a_tracked_log_is_read_and_never_written(repo):
    repo.write(LOG, logged(times=2))
    repo.commit("Track the log")
    repo.thrice("record", stdin=logged(times=1))
    assert repo.json("scan")["candidates"][0]["size"] == 3
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("index_version", [2, 4])
@pytest.mark.parametrize("has_spare", [False, True])
def test_a_tracked_log_that_was_deleted_stays_deleted(repo, index_version, has_spare):
    repo.write(LOG, logged(times=2))
    if has_spare:
        repo.thrice("scan")
    repo.git("add", "-f", LOG)
    repo.commit("Track the log")
    repo.git("update-index", "--index-version", index_version)
    (repo.path / LOG).unlink()
    repo.thrice("record", stdin=logged(times=1))
    repo.thrice("scan")
    assert repo.git("status", "--porcelain") == f" D {LOG}"


def test_the_log_and_its_candidates_come_back_after_git_clean(repo):
    for _ in range(3):
        repo.thrice("record", stdin=logged(times=1))
    before = repo.json("scan")["candidates"]
    repo.git("clean", "-fdxq")
    assert repo.json("scan")["candidates"] == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_damaged_line_of_the_log_is_named_and_skipped(repo, encoding):
    text = logged(times=2) + '{"ts": "2026-\n\n[1]\n' + logged(times=1).replace('"ts"', '"TS"')
    repo.write(LOG, text.replace("\n", "\r\n").rstrip().encode(encoding))
    result = repo.thrice("scan", "--json")
    assert json.loads(result.stdout)["candidates"][0]["size"] == 3
    assert "Skipped 2 damaged lines" in result.stderr
    assert f"{LOG}:3" in result.stderr
    repo.thrice("record", stdin=logged(times=1))
    assert repo.json("scan")["candidates"][0]["size"] == 4


def test_a_zeref_candidate_is_read_drafted_and_kept_in_its_folder(repo):
    member = {"event_hash": "sha256:aa", "ts": "2026-06-01 10:00", "payload_summary": "zorp sync --all"}
    stored = {
        "schema_version": "1.0",
        "cluster_id": "../../x",
        "detected_at": "2026-06-01",
        "size": 3,
        "verb": "sync",
    }
    stored |= {"subject": "wiki", "qualifiers_top": [], "members": [member] * 3, "score": 3}
    repo.write(
        "memory/sync/outbound/patterns/z.json", json.dumps(stored | {"suggested_skill_name": "../Sync wiki"})
    )
    repo.write("memory/sync/outbound/patterns/broken.json", "{")
    assert "broken.json was skipped" in repo.thrice("scan").stderr
    assert repo.json("draft")["drafts"][0]["path"] == "skills/drafts/sync-wiki"
    assert "zorp sync --all" in repo.read("skills/drafts/sync-wiki/SKILL.md")
    assert repo.read("skills/drafts/sync-wiki/PROVENANCE.md").count("sha256:aa") == 3
    repo.thrice("approve", "sync-wiki")


def test_a_zeref_candidate_is_updated_and_not_doubled(repo):
    repo.write(LOG, logged(hash="sha256:aa", times=4))
    members = [{"event_hash": "sha256:aa", "ts": "2026-06-05T12:00:00Z", "payload_summary": "x"}] * 3
    repo.write(
        "memory/sync/outbound/patterns/z1.json",
        json.dumps({"cluster_id": "z1", "verb": "deploy", "members": members}),
    )
    assert [(c["cluster_id"], c["size"]) for c in repo.json("scan")["candidates"]] == [("z1", 4)]


def test_finding_nothing_says_what_was_read_and_what_nearly_counted(repo):
    for hours in (1, 2, 24 * 200):
        routine(repo, hours)
    said = repo.thrice("scan").stdout
    assert "3 sessions" in said
    assert "2025-11-17 to 2026-06-05" in said
    assert "make knead → make bake" in said
    assert "`thrice review --since all`" in said


def test_two_logged_traps_within_the_window_make_a_rule(repo):
    trap = ("trap", "migrations fail without the database", "--fix", "run make db first")
    repo.thrice(*trap, env={"THRICE_NOW": "2026-04-01"})
    assert "run make db first" in repo.read("memory/MEMORY.md")
    assert "Seen once" in repo.thrice(*trap).stdout
    assert repo.json("candidates")["candidates"] == []
    assert repo.json(*trap)["strikes"] == 2
    repo.thrice("approve", repo.json("draft")["drafts"][0]["name"], "--as", "rules")
    assert "run make db first" in repo.git("show", "HEAD:_shared/rules.md")
    assert "run make db first" in repo.thrice("context").stdout


def test_each_setback_gets_a_cause_and_a_remedy(repo, tmp_path):
    assert "git init" in run_thrice("scan", cwd=tmp_path, status=1).stderr
    assert "Install git" in repo.thrice("scan", env={"PATH": str(tmp_path)}, status=1).stderr
    assert "--from PATH" in repo.thrice("scan").stdout
    assert "does not exist" in repo.thrice("scan", "--from", "nowhere", status=1).stderr
    assert "14d" in repo.thrice("scan", "--since", "whenever", status=1).stderr
    assert "--event NAME" in repo.thrice("record", stdin="{}", status=1).stderr
    assert "not valid JSON" in repo.thrice("record", stdin="{oops", status=1).stderr
    repo.write("config/BUDGET.md", "---\nwindow_hours: 100\n---\n")
    assert "from 48 to 80" in repo.thrice("scan", status=1).stderr
