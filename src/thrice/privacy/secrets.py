"""The shapes of secrets. Each rule keeps a sample beside it, which a test plants and looks for.

A pattern removes its group `s`, or the whole match when it has none. Samples are split in two so that
secret scanners do not take this file for a leak.
"""

from typing import NamedTuple


class Rule(NamedTuple):
    name: str
    cues: tuple[str, ...]  # lower-case text, one of which must be present; spares most text the pattern
    pattern: str
    sample: tuple[str, str, str]  # what comes before the secret, the secret, and what follows


def _token(name: str, prefixes: str, rest: str, sample: str = "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6") -> Rule:
    starts = prefixes.split()
    # Looking behind only after the prefix lets the search jump from one prefix to the next.
    openings = (f"{start}(?<![A-Za-z0-9]{start})".replace(".", "[.]") for start in starts)
    pattern = f"(?:{'|'.join(openings)}){rest}"
    return Rule(
        name, tuple(start.lower() for start in starts), pattern, ("use ", starts[0] + sample, " here")
    )


_BODY = r"[A-Za-z0-9_-]{16,}"
_RANDOM_BODY = r"(?=[A-Za-z0-9_-]{0,200}[0-9A-Z])" + _BODY
VALUE = r"""(?P<s>"(?:[^"\\\n]|\\.)++"|'[^'\n]++'|\\"[^"\n]+?\\"|["']?[^\s"'`;&|)]++)"""
_SUFFIXES = "key|base|id|value|string|text|hex|b64|prod|live|dev"
SECRET_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|pwd|(?<![a-z])pass|credentials?|(?<![a-z])auth"
    r"|(?:api|access|secret|private|signing|encryption|license|master|account|client|auth|app)[_.-]?key"
    rf"|(?-i:(?<=[A-Z]_)(?:KEY|PAT|DSN|SALT)))(?:[_-](?:{_SUFFIXES}|\d+))?"
)
_BEFORE_COLON = r"(?=[a-z][\w.-]{2,40}+[\\\"':])"  # much quicker to rule out than each name
_ACCOUNTS = "login|log in|logon|sign in|credentials|creds|password"
_LEADING_ON = (" is ", " are ", " for ", ": ", " as ", " with ")
_PASSWORDS = "password|passphrase|passcode| pw"
# What is said of a password, and so is not one.
_STATE = (
    r"(?:[a-z]+(?:ed|ing|ble|ly)|wrong|(?:in)?correct|(?:in)?valid|empty|blank|null|optional|(?:un)?set|reset|weak"
    r"|strong|short|long|fine|okay|good|right|secret|sent|shown|hidden|(?:un)?known|different|mandatory|there|here"
    r"|field|input|prompt|hash|auth\w*|login|instead|manager|change|policy)"
)
_LAST_WORD = r"(?P<s>[\w-]{4,}+(?=[.,;)]?[ \t]*$|[.,;)] | (?:and|but|so|if|for)\b)|\"[^\"\n]+\"|'[^'\n]+')"
_NAMES = "secret token password passwd passphrase pwd pass credential credentials auth key _pat _dsn _salt"


def named(*endings: str) -> tuple[str, ...]:
    """Cues for a secret's name followed by one of `endings`, or by a suffix such as `_id`."""
    suffixes = (*_SUFFIXES.split("|"), *"0123456789")
    after = (*endings, *(joint + suffix for joint in "_-" for suffix in suffixes))
    return tuple(name + ending for name in _NAMES.split() for ending in after)


# Tokens that are known by their form alone.
TOKENS = (
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _BODY),
    _token("GitHub fine-grained token", "github_pat_", _BODY),
    _token("GitLab token", "glpat- gldt- glrt- glptt-", _BODY),
    _token("Anthropic or OpenAI key", "sk-", _RANDOM_BODY),
    _token("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", _BODY),
    _token("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", r"[A-Za-z0-9-]{10,}"),
    _token("AWS access key", "AKIA ASIA", r"[A-Z0-9]{16}\b", "Q7W2E9R4T6Y1U3P5"),
    _token("Google API key", "AIza", _BODY),
    _token("Google OAuth secret", "ya29. GOCSPX-", r"[A-Za-z0-9_.-]{16,}"),
    _token("npm token", "npm_", r"[A-Za-z0-9]{30,}"),
    _token("PyPI token", "pypi-", r"(?=\S{0,200}[A-Z])[A-Za-z0-9_-]{30,}"),
    _token("Hugging Face token", "hf_", r"[A-Za-z0-9]{30,}"),
    _token("SendGrid key", "SG.", _BODY + r"(?:\.[A-Za-z0-9_-]+)?"),
    _token("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _BODY),
    _token("Shopify token", "shpat_ shpss_ shpca_ shppa_", _BODY),
    _token("Docker Hub token", "dckr_pat_", _BODY),
    _token("Vault token", "hvs. hvb.", _BODY),
    _token("Linear key", "lin_api_", _BODY),
    _token("Notion token", "ntn_ secret_", r"[A-Za-z0-9]{30,}"),
    _token("Supabase key", "sbp_ sb_secret_", _RANDOM_BODY),
    _token("Groq, xAI, Replicate or Perplexity key", "gsk_ xai- r8_ pplx-", r"[A-Za-z0-9]{30,}"),
    _token("Sentry, Grafana or Tailscale token", "sntrys_ sntryu_ glsa_ tskey-", _RANDOM_BODY),
    _token("Atlassian token", "ATATT", r"[A-Za-z0-9_=-]{20,}"),
    _token("age key", "AGE-SECRET-KEY-", _BODY),
    _token("Databricks token", "dapi", r"[0-9a-f]{32}\b", "3f9c1a7e52d08b46" * 2),
    _token("Twilio key", "SK", r"[0-9a-f]{32}\b", "3f9c1a7e52d08b46" * 2),
    _token("Mailgun key", "key-", r"[0-9a-f]{32}\b", "3f9c1a7e52d08b46" * 2),
    _token(
        "JWT", "eyJ", r"[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{4,}+\.?[A-Za-z0-9_-]*", "hbGciOiJI.eyJzdWIi.c2ln"
    ),
    Rule(
        "Telegram token", (":aa",), r"\d{8,10}:AA[\w-]{30,}", ("bot", "123456789:AA" + "Ab3dE6gH9jK" * 3, "/")
    ),
)

# Secrets that are known by what surrounds them.
CONTEXTS = (
    Rule(
        "private key",
        ("private key",),
        r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{0,40}-----|\Z)"
        r"|\A[\sA-Za-z0-9+/=]*+-----END [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----",
        ("-----BEGIN RSA PRIVATE" + " KEY-----\n", "MIIEowIBAAKCAQEA7x", "\n-----END RSA PRIVATE KEY-----"),
    ),
    Rule(
        "URL password",
        ("://",),
        r"://[^\s/:@]{0,200}+:(?!\d+[/?])(?P<s>[^\s'\"]{1,200})@(?=[\w\[$])",
        ("psql postgres://app:", "Tr0ub4@dor", "@db.internal/app"),
    ),
    Rule("URL token", ("://",), r"://(?P<s>[\w-]{20,200})@", ("https://", "q7W2e9R4t6Y1u3P5a8S0", "@host/x")),
    Rule(
        "webhook",
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/\w+|/api/webhooks)/(?P<s>[\w/-]{16,})",
        ("https://hooks.slack.com/services/", "T01/B02/q7W2e9R4t6Y1u3P5", ""),
    ),
    Rule(
        "signed URL",
        ("sig=", "signature=", "key="),
        r"(?i)[?&](?:sig|key|[\w-]{0,20}signature)=(?P<s>[^\s&\"']{8,})",
        ("https://host/blob?sv=1&sig=", "q7W2e9R4t6Y1%2B", "&se=2"),
    ),
    Rule(
        "authorization header",
        ("authorization",),
        r"(?i)authorization\\?[\"']?[:=] *\\?[\"']?(?:(?:bearer|basic|token|digest|apikey|bot) +)?+"
        r"(?P<s>[^\s\"'\\]{4,})",
        ("-H 'Authorization: Basic ", "dXNlcjpwYXNz", "'"),
    ),
    Rule(
        "bearer token",
        ("bearer ",),
        r"(?i)bearer +(?P<s>(?=[\w.~+/=-]{0,200}[\d_-])[\w.~+/=-]{10,})",
        ("send Bearer ", "abc-def-ghi-jkl", " along"),
    ),
    Rule(
        "cookie", ("cookie:",), r"(?i)cookie: *(?P<s>[\w.-]+=[^\n\"']+)", ("-H 'Cookie: ", "sid=q7W2e9", "'")
    ),
    Rule(
        "variable",
        named("=", " = "),
        rf"(?i){SECRET_NAME}(?:=(?![=>])| = (?=\\?[\"']|\S*\d)){VALUE}",
        ("DB_PASSWORD='", "correct horse", "' make migrate"),
    ),
    Rule(
        "field or header",
        named(":", '":', "':", '\\":'),
        rf"(?i){_BEFORE_COLON}(?!(?-i:PASS):){SECRET_NAME}\\?[\"']?: *"
        rf"(?=\\?[\"'][^\s,]|(?=[^\s/]{{6}})[^\s/]{{0,200}}\d|[\w-]{{16}}){VALUE}",
        ('{"client_secret": "', "open sesame", '"}'),
    ),
    Rule(
        "quoted header",
        named(":"),
        rf"(?i)[\"'][\w-]{{0,40}}?{SECRET_NAME}: *(?P<s>[^\s\"'\\]{{4,}})(?=\\?[\"'])",
        ("curl -H 'Private-Token: ", "marlinfin", "' https://host"),
    ),
    Rule(
        "line of a settings file",
        named(": ", " = "),
        rf"(?im)^[ \t+-]{{0,40}}+(?!(?-i:PASS):)[\w.-]{{0,40}}?{SECRET_NAME}(?::| =) +"
        r"(?!string$|boolean$|required$)(?P<s>[\w+=!@#-]{6,})$",
        ("[default]\napi_key = ", "marlinfin", "\nregion = north"),
    ),
    Rule(
        "XML element",
        named(">"),
        rf"(?i)<[\w:-]{{0,40}}?{SECRET_NAME}>(?P<s>[^<\n]{{1,500}})</",
        ("<password>", "marlinfin", "</password>"),
    ),
    Rule(
        "SQL password",
        ("password '", "identified by"),
        r"(?i)(?:password|identified by) '(?P<s>[^'\n]+)'",
        ("create user app with password '", "marlinfin", "';"),
    ),
    Rule(
        "password field",
        ("passw",),
        r"(?im)passw(?:or)?d: +(?P<s>(?!string|str\b|required)[^\s\"']{4,})$",
        ("password: ", "marlinfin", "\nuser: app"),
    ),
    Rule(
        "secret in a sentence",
        ("password ", "token is", "key is", "secret is"),
        r"(?i)(?:password(?: is| to)?|(?:token|key|secret) is) +(?P<s>(?=[a-z\"'_-]{0,99}[\d!@#])[^\s,]{6,})",
        ("the password is ", "hunter2!", " for now"),
    ),
    Rule(
        "plain word given as a password",
        tuple(name + after for name in _PASSWORDS.split("|") for after in (" is", " was ", " for ")),
        rf"(?im)(?:{_PASSWORDS})(?: for(?: [\w.@-]+){{1,4}}?)? (?:is|was)(?: now| still)?:? +"
        rf"(?!{_STATE}\b){_LAST_WORD}",
        ("the password is ", "correcthorse", ", for now"),
    ),
    Rule(
        "password after a user's name",
        (" password ", " pass: "),
        rf"(?im)\b(?:as|user(?:name)?|login):? [\w.@-]+,? (?:with |and )?(?:the )?pass(?:word|:) +"
        rf"(?!{_STATE}\b){_LAST_WORD}",
        ("sign in as admin with password ", "correcthorse", ", then wait"),
    ),
    Rule(
        "user and password in a sentence",
        tuple(name + verb for name in _ACCOUNTS.split("|") for verb in _LEADING_ON),
        rf"(?i)\b(?:{_ACCOUNTS})(?: for(?: [\w.-]+){{1,4}}?)?(?: is| are| as|:| with(?= \S+ / ))"
        r" +[`\"']?[\w.@+-]+"
        r"(?:[`\"']? / [`\"']?|[/:](?![\w.-]*/|[\w-]+\.[a-z]{1,4}\b|\d{1,5}\b))"
        r"(?P<s>[^\s`\"']{3,}?)(?=[.,;)]?(?:[\s`\"']|$))",
        ("the admin login is admin / ", "correcthorse", ", for now"),
    ),
)
