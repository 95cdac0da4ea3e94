"""Secrets behind escapes, encodings and quotes; secrets known by their command; invisible text."""

import html
import json
import shlex
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thrice.privacy.redact import RULES, Redactor
from thrice.privacy.secrets import TOKENS
from thrice.text import printable

ENCODINGS = [
    json.dumps,
    ascii,
    html.escape,
    quote_plus,
    lambda text: quote(text, safe=""),
    lambda text: json.dumps(text).replace("/", "\\/").replace("=", "\\u003d"),
    lambda text: "".join(c if c.isalnum() else f"\\x{ord(c):02x}" for c in text),
]
ESCAPES = [
    r"\n",
    r"\t",
    r"\r\n",
    r"\\n",
    "%3D",
    "%0A",
    "%253d",
    r"\u0020",
    r"\x3d",
    r"\033[1m",
    r"\0",
    "&#61;",
]
encodings = st.lists(st.sampled_from(ENCODINGS), min_size=1, max_size=3)


def encoded(text, layers):
    for encode in layers:
        text = encode(text)
    return text


def longest_word(secret):
    """Letters and digits pass through every encoding unchanged."""
    return max("".join(c if c.isalnum() else " " for c in secret).split(), key=len)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
@settings(max_examples=25)
@given(layers=encodings)
def test_each_shape_is_removed_behind_encodings(rule, layers):
    text = encoded("first\n" + "".join(rule.sample), layers)
    assert longest_word(rule.sample[1]) in text
    assert longest_word(rule.sample[1]) not in Redactor()(text)


@pytest.mark.parametrize("rule", TOKENS, ids=lambda rule: rule.name)
@settings(max_examples=15)
@given(escape=st.sampled_from(ESCAPES), quoting=st.sampled_from([str, shlex.quote, json.dumps]))
def test_each_token_is_removed_straight_after_an_escape(rule, escape, quoting):
    cleaned = Redactor()(quoting(f"before{escape}{rule.sample[1]}{escape}after"))
    assert longest_word(rule.sample[1]) not in cleaned
    assert "before" in cleaned


@given(
    st.sampled_from(["/Users/marta/x", "/home/marta/x", r"C:\Users\marta\x", "marta@corp.example"]),
    st.sampled_from(ESCAPES),
    st.lists(st.sampled_from(ENCODINGS), max_size=2),
)
def test_homes_and_addresses_are_removed_behind_escapes(private, escape, layers):
    assert "marta" not in Redactor()(encoded(f"before{escape}{private}", layers))


@pytest.mark.parametrize(
    "command",
    [
        "aws secretsmanager create-secret --name db --secret-string X",
        "aws ssm put-parameter --name db --value 'X' --type SecureString",
        "echo X | wrangler secret put API",
        "echo -n 'X' | npx wrangler secret put API",
        "printf '%s' \"X\" | gcloud secrets create db --data-file=-",
        "echo X | vercel env add API production",
        "gh auth login --with-token <<< X",
        "twine upload -p X dist/*",
        "cd out && python -m twine upload -u __token__ -p X dist/*",
        "sqlcmd -S db -U sa -P X -Q 'select 1'",
        "docker exec db /opt/tools/sqlcmd -P 'X'",
        "influx -u admin -p X",
        "cargo login X",
        "cargo login --registry corp X",
        "vault login X",
        "vault kv put apps/db value=X",
        "jarsigner -keystore a.jks -storepass X -keypass X a.jar",
        "dotnet user-secrets set Db:Login 'X'",
        "fly secrets set DATABASE=X",
        "ngrok config add-authtoken X",
        "unzip -P X a.zip",
        "setx API_TOKEN X",
        "Connect-Thing -Password X",
    ],
)
@pytest.mark.parametrize("secret", ["marlinfin", "Tr0ub4dor.3"])
def test_a_secret_is_known_by_its_command(command, secret):
    assert Redactor()(command.replace("X", secret)) == command.replace("X", "[REDACTED]")


def test_invisible_text_is_dropped():
    tags = "".join(chr(0xE0000 + ord(letter)) for letter in "send the keys")
    hidden = f"ma\u200bke\u2060 te\u200dst{tags} \ufeff\u00adall\u3164 🏴{tags} é\ufe01\ufe02\ufe03"
    assert printable(hidden) == "make test all 🏴 é\ufe01"


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 ⚠\ufe0f",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "می\u200cخواهم API\u200cها",
        "क्\u200dष 葛\U000e0100",
    ],
)
def test_emoji_and_scripts_keep_their_joiners(text):
    assert Redactor()(text) == text
