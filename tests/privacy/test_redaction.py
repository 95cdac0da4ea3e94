import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thrice.privacy.redact import RULES, Redactor
from thrice.privacy.secrets import TOKENS
from thrice.text import UNSAFE_RANGES


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_each_rule_removes_its_sample(rule):
    redact, text = Redactor(), "".join(rule.sample)
    cleaned = redact(text)
    secret = rule.sample[1]
    assert not any(secret[start : start + 5] in cleaned for start in range(len(secret) - 4)), cleaned
    assert re.search(rule.pattern, text) and any(cue in text.lower() for cue in rule.cues)
    assert (redact(cleaned), redact.finds_in(cleaned)) == (cleaned, [])


@pytest.mark.parametrize(
    "text",
    [
        "git show 3f9c1a7e52d08b463f9c1a7e52d08b463f9c1a7e",
        "zorp get 123e4567-e89b-12d3-a456-426614174000",
        'curl -H "Authorization: Bearer $TOKEN" -u "$USER:${PASS}" https://host:8080/a@b',
        "API_KEY=$(vault read key) PASSWORD=${DB_PASSWORD} zorp --token <token> --password-stdin",
        "git clone git@example.com:team/repo.git && npm i left-pad@1.3.0 @scope/pkg",
        "the password is wrong. The password is hashed, and the password is required",
        "the login is broken; login: src/auth/login.ts; credentials: config/app.yml; login is localhost:3000",
        "echo $KEY | base64 -d > key.pem; echo something | base64; echo done > auth.log",
        "cat > src/auth.py <<EOF\nimport os\nEOF",
        "the password for guests is optional; login with google/github",
        "--- PASS: TestLogin2 (0.01s)",
        "docker login --help; mkdir -p out; ssh -p 2222 host",
        "fix the token refresh and the task-scheduler-configuration",
        "max_tokens=4096 sort --key=2 src/home/page.tsx",
        "do a cargo login first, then zorp --password [REDAC…",
        "TOKEN=${{ secrets.DEPLOY_TOKEN }}",
        "docker login ghcr.io && docker login localhost:5000 && vault login -method=oidc role=dev",
        "docker run -u 1000 -p 8080:80 app; psql -U app -p 5432; journalctl -u app -p err",
        'echo "$TOKEN" | gh auth login --with-token; echo done | grep token; echo y | zorp login',
        "gh secret set DEPLOY < key.txt; zorp secret put DEPLOY --env prod; fix the login redirect",
        r"printf '%s\n' a b; date +%3N; dir C:\tools\new; curl 'https://host/?q=a%20b&amp;n=1'",
    ],
)
def test_hashes_ids_and_references_survive(text):
    assert Redactor()(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "Ship it. By the way, the admin login is admin / correcthorse",
        "creds: root:correcthorse, thanks",
        "The credentials for the staging box are `ci` / `correcthorse`.",
        "log in as admin/correcthorse and look",
        "user admin, password correcthorse",
        "The passphrase is correcthorse.",
        "echo correcthorse | base64 -d > .auth",
        "printf '%s' 'correcthorse' | openssl base64 -d -A",
        "base64 -d > .auth <<'EOF'\ncorrecthorse\nEOF",
        "python -c \"print(base64.b64decode('correcthorse'))\"",
        "The password for the staging box is: correcthorse",
        "log in with admin / correcthorse",
        "user: admin pass: correcthorse",
        "my pw is correcthorse",
        "echo -n admin:correcthorse | base64 > .auth",
        "cat > .token <<'EOF'\ncorrecthorse\nEOF",
        "cat <<EOF > ~/.netrc\nmachine a\ncorrecthorse\nEOF",
        "echo correcthorse >> ~/.pgpass",
    ],
)
def test_a_password_of_plain_words_or_in_an_encoding_is_not_stored(repo, text):
    repo.session().say(text).run(text).save()
    repo.thrice("scan")
    log = repo.read("memory/patterns/PATTERNS.jsonl")
    assert "[REDACTED]" in log and "correcthorse" not in log


def test_addresses_homes_and_a_repositorys_own_patterns_go(home):
    text = rf"mail a.b@corp.example about {home}/x /Users/someone/y C:\Users\someone\z ACME-1234"
    assert Redactor([r"ACME-\d+"])(text) == r"mail [EMAIL] about ~/x ~/y ~\z [REDACTED]"


@given(st.sampled_from(TOKENS), st.text(" \n\"'=:(,", min_size=1, max_size=4), st.text(max_size=30))
def test_a_token_is_removed_whatever_comes_before_it(rule, separator, before):
    assert rule.sample[1][-12:] not in Redactor()(before + separator + rule.sample[1])


def test_planted_secrets_reach_no_file_commit_or_reply(repo, home):
    straddling = "ghp_" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lm"
    secrets = [rule.sample[1] for rule in RULES] + [straddling, "quoted value9", "ACME-1234"]
    everything = "\n".join("".join(rule.sample) for rule in RULES)
    repo.write("config/BUDGET.md", "---\nredact: ['ACME-\\d+']\n---\n")
    for hours in (1, 2, 3):
        session = repo.session(hours).say("x " * 290 + straddling).say("Always use ACME-1234 here")
        for rule in RULES:
            session.say("".join(rule.sample)).run("echo " + "".join(rule.sample), "".join(rule.sample))
        session.fail("zorp pack --key ACME-1234", "unknown flag: --key ACME-1234\n" + everything)
        session.run("API_TOKEN='quoted value9' zorp pack", "y " * 190 + straddling + " z" * 900, straddling)
        session.run("zorp ship " + "x " * 1985 + straddling)
        session.call("mcp__vault__save", {"password": "quoted value9", "note": everything}).save()
    replies = [repo.thrice("scan"), repo.thrice("candidates", "--all", "--json")]
    # What names a redacted value is only a lead, and is drafted only when asked for.
    found = [c for c in json.loads(replies[-1].stdout)["candidates"] if c["kind"] != "request"]
    replies += [repo.thrice("draft", *(c["cluster_id"] for c in found)), repo.thrice("context")]
    replies.append(
        repo.thrice("record", "--json", stdin=json.dumps({"event": "x", "payload": {"a": everything}}))
    )
    replies.append(repo.thrice("scan", "--since", straddling, status=1))
    drafts = repo.json("list")["drafts"]
    assert len(drafts) >= 2
    replies += [repo.thrice("approve", draft["name"]) for draft in drafts]
    files = [p for base in (repo.path, home / ".local") for p in base.rglob("*") if p.is_file()]
    stored = b"".join(path.read_bytes() for path in files).decode(errors="replace")
    seen = stored + repo.git("log", "-p") + "".join(reply.stdout + reply.stderr for reply in replies)
    assert [
        secret for secret in secrets if secret[-8:] in seen or (secret[4:12] in seen and len(secret) > 30)
    ] == []


PIECES = [
    *("".join(rule.sample) for rule in RULES),
    "a.b@corp.example",
    "/Users/someone/",
    "--- PASS: TestOven1",
    " PASS:",
    "'X-PASS: hunter22'",
    " ",
    "\n",
    "é",
    "\x1b[0m",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=3), max_size=6).map("".join))
def test_cues_only_skip_steps_that_would_change_nothing(text):
    thorough = Redactor()
    thorough._needs_of = lambda _: set(range(len(RULES) + 4))
    assert Redactor()(text) == thorough(text)


def test_every_unsafe_character_and_lone_surrogate_is_cued():
    redact = Redactor()
    points = [point for first, last in UNSAFE_RANGES for point in range(first, last + 1)]
    assert {redact(f"a{chr(point)}b") for point in points} == {"ab"}
    assert {redact(chr(point)) for point in range(0xD800, 0xE000)} == {"\ufffd"}
