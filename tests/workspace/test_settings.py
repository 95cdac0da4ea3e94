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
    assert settings(repo, text) == Settings()


def test_the_frontmatter_wins_but_no_redaction_is_lost(repo):
    found = settings(repo, "---\ntop: 5\nredact: aa\n---\ntop: 4\nprofile: work\nredact: bb\n")
    assert found == Settings(top=5, profile="work", redact=("bb", "aa"))


def test_a_bad_value_in_the_body_is_named(repo):
    with pytest.raises(UserError, match="pattern_detection"):
        settings(repo, "# Budget\npattern_detection: sometimes\n")
