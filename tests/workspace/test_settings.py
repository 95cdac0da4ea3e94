import pytest

from thrice.errors import UserError
from thrice.workspace.settings import Settings, load_settings

LINES = "pattern_detection: false\nredact:\n  - 'ACME-\\d+'\n"


def settings(repo, text):
    repo.write("config/BUDGET.md", text)
    return load_settings(repo.workspace)


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        f"# Budget\n\n{LINES}\nSome prose.\n",
        f"# Budget\n\n---\n{LINES}---\n",
        f"# Budget\n\n```yaml\n{LINES}```\n",
        f"---\nowner: me\n---\n# Budget\n{LINES}",
        "# Budget\r\n\r\n- `pattern_detection: false`\r\n- redact: ['ACME-\\d+']\r\n- Spend little\r\n",
        "Pattern-Detection:false  # for now\nredact:\n\n- ACME-\\d+\n",
    ],
)
def test_settings_are_obeyed_wherever_they_stand(repo, text):
    assert settings(repo, text) == Settings(pattern_detection=False, redact=("ACME-\\d+",))


def test_prose_and_comments_are_no_settings(repo):
    text = "Model: Opus\ntop: spend less than last month\nNote: [\n<!--\npattern_detection: false\n-->\n"
    text += "To opt out, write `share_lessons: false`.\nRedaction: secrets are removed.\n"
    assert settings(repo, text) == Settings()


def test_the_frontmatter_wins_but_no_redaction_is_lost(repo):
    found = settings(repo, "---\ntop: 5\nredact: aa\n---\ntop: 4\nprofile: work\nredact: bb\n")
    assert found == Settings(top=5, profile="work", redact=("bb", "aa"))


def test_a_bad_value_in_the_body_is_named(repo):
    with pytest.raises(UserError, match="pattern_detection"):
        settings(repo, "# Budget\npattern_detection: sometimes\n")


@pytest.mark.parametrize(
    "text",
    [
        "redact:\n  # customers\n  - aa\n\n  # hosts\n  - 'b+'  # all of them\ntop: 3\n",
        "redact:  # ours\n* aa\n* b+\n\nSome prose.\n",
        "**redact:**\n- aa\n<!-- hosts -->\n+ b+\n",
        "- **Redact**:\n    1. `aa`\n    2. `b+`\n",
        "## Redact\n\n- aa\n- b+\n\n## Spending\n\n- Little\n",
        "**redact:** `aa`, `b+`\n",
        "`redact`: [aa, b+]\n",
        "> _redact_ (regular expressions):\n> - aa\n> - b+\n",
        "| Key | Value |\n|---|---|\n| redact | [aa, b+] |\n",
        "redact = ['aa', 'b+']\n",
        "redact:\n```\n- aa\n- b+\n```\n",
        "---\nredact:\n  # customers\n  - aa\n  - b+\n# redact: cc\n---\n",
    ],
)
def test_a_redact_list_is_obeyed_however_it_is_written(repo, text):
    assert settings(repo, text) == Settings(redact=("aa", "b+"))


@pytest.mark.parametrize(
    "line",
    [
        "**{}:** false",
        "**{}**: `false`",
        "**{}: false**",
        "| `{}` | false |",
        "## {}: false",
        "{} = no",
        "- [x] {}: false",
    ],
)
@pytest.mark.parametrize("key", ["share_lessons", "pattern_detection", "explanations"])
def test_a_protective_switch_is_obeyed_however_it_is_written(repo, key, line):
    assert settings(repo, f"# Budget\n\n{line.format(key)}\n") == Settings(**{key: False})


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# Budget\nredact:\n  ACME-1\n", 3),
        ("redact:\n- aa\nACME-1\n- bb\n", 3),
        ("redact:\n- aa\n-ACME-1\n", 3),
        ("redact:\n- ACME #\\d+\n", 2),
        ("redact:\n- [A-Z]+-ACME\n", 2),
        ("redact: [aa,\n  ACME]\n", 1),
        ("<!--\n\n-->\nredacts: ACME\n", 4),
        ("share_lessons:\n  false\n", 1),
        ("redact: aa, ACME\n", 1),
        ("---\nredact: aa, ACME\n---\n", 2),
        ("**redact:** `aa`\n- `ACME`\n", 2),
        ("- redact: aa\n  - ACME\n", 2),
        ("## Redact\n\nThese:\n\n- ACME\n", 3),
        ("Redact patterns:\n- ACME\n", 1),
        ('{"redact": ["ACME"]}\n', 1),
        ("Settings: share_lessons: false\n", 1),
        ("share_lessons: false\nshare_lessons: true\n", 2),
        ("---\nredact: aa\nredact: ACME\n---\n", 3),
        ("---\nprivacy:\n  redact: ACME\n---\n", 3),
    ],
)
def test_a_scan_stops_at_a_protective_setting_that_it_cannot_read(repo, text, line):
    repo.write("config/BUDGET.md", text)
    repo.session().say("Bill ACME-1").save()
    refusal = repo.thrice("scan", status=1).stderr
    assert f"line {line} of config/BUDGET.md" in refusal and "ACME" not in refusal
    assert not (repo.path / "memory").exists()
