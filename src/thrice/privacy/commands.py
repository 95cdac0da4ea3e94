"""Secrets that are known by the command that they are given to. The rules are as in secrets.py."""

from thrice.privacy.secrets import SECRET_NAME, VALUE, Rule, named

_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?"
_COMMAND_START = r"(?<![^\n|;&(`\"'])"
_FLAGS = r"(?: +-[\w=-]+)*+"
_PRINTS = rf"(?:echo|printf){_FLAGS}(?: +[\"']?%s(?:\\n)?[\"']?)? +"
_TO_A_SECRETS_FILE = (
    r"(?:>>?|\| *tee(?: -a)?) *[\"']?(?:[\w.~$/-]{0,200}[./_-])?"
    r"(?:auth|token|secret|passw(?:or)?d|credentials?|netrc|pgpass|key)(?:\.txt)?(?![\w./-])"
)
_NOT_A_FLAG = r"(?![-<>#\\])"
_NOT_A_PORT = r"(?![\"']?[\d.:]+(?:/\w+)?(?![^\s\"'`;&|)]))"
# Prose follows the same words with plain ones, so a bare value must have a digit, a sign or an inner capital.
_NOT_A_WORD = r"(?=[\"']|[^\s/]{0,99}?(?:[\d!@#%^*+]|(?-i:[a-z][A-Z])))"
_TAKES_A_SECRET = (
    r"(?!\s*(?:\w?grep|rg|sed|awk|jq|tee|cut|tr|wc|head|tail|sort|cat|git|python3?|node)\b)[^\n|;&'\"]{0,200}?"
    r"(?:(?<![\w/.])(?i:secrets?|login|auth|(?:ch)?passwd|keyring|kinit|env add|vault|secret-tool)(?![\w/.-])"
    r"|--?[\w-]{0,20}(?:pass|token|secret|key)[\w-]{0,20}?(?:stdin|-fd)|--with-token|sudo -\w*S)"
)
# Text is encoded to hide it or because it is a key, and no other rule can read it.
_DECODERS = ("base64", "base32", "xxd ")
_DECODES = r"(?:(?:openssl (?:enc -)?)?base(?:64|32)(?: +-\w+)*? +(?:-\w*[dD]\w*|--decode)\b|xxd(?: -p)? -r)"
_ENCODED = r"(?P<s>[\w+/=-]{8,}+(?:\n[\w+/=-]{4,}+(?=[\n\"']))*+)"
_SETTERS = ("config set", "configure set", "git config", "env:set", "setx", "setenv", "set -x", "set -gx")
# Their -u and -p mean something else, or -p is a path, a port, a process or a project.
_NO_PASSWORD = (
    "git|docker|podman|compose|ps|top|lsof|pgrep|ss|netstat|nc|journalctl|systemctl|systemd-run|diff|patch|rsync|cp"
    "|mkdir|mktemp|tar|date|sudo|env|python3?|pytest|go|cargo|tmux|psql|pg_\\w+|mysql\\w*|mariadb|strace|nsenter"
    "|unshare|grep|rg|sort|read|set|jest|vitest|npx|uv|uvx|ssh|scp|curl|bash|sh|claude"
)


def _option(name: str, programs: str, flag: str, before: str) -> Rule:
    """The value of a flag that means a password only to these programs."""
    cues = tuple(program.lower() for program in programs.split("|"))
    pattern = rf"(?:{programs}){_SAME_COMMAND} {flag}{_NOT_A_FLAG}{VALUE}"
    return Rule(name, cues, pattern, (before, "s3cretpw", " now"))


COMMANDS = (
    Rule(
        "flag",
        named("=", " "),
        rf"--(?i:(?!no-)[\w-]{{0,30}}?{SECRET_NAME})(?:=| +)(?![-<>]){VALUE}",
        ("login --password ", "hunter2hunter", " --verbose"),
    ),
    Rule(
        "value given to a secret store",
        ("secret set ", "--from-literal", "htpasswd "),
        rf"(?:secret set [^\n|;&]{{0,200}}?(?:--body|-b)[ =]"
        rf"|--from-literal[ =][\w.-]+=|htpasswd -\w*b\w* \S+ \S+ ){VALUE}",
        ("gh secret set DEPLOY --body ", "marlinfin", " --env prod"),
    ),
    Rule(
        "mysql -p",
        ("mysql", "mariadb"),
        rf"(?:mysql|mariadb)[^\n|;&]{{0,300}}? -p{VALUE}",
        ("mysql -u root -p", "s3cretpw", " app"),
    ),
    Rule(
        "login -p",
        ("sshpass", " login ", "mongo"),
        rf"(?:sshpass|mongo\w*| login)(?= )[^\n|;&]{{0,300}}? -p *(?!\d+(?::\d+)?\s){VALUE}",
        ("docker login -u ci -p ", "s3cretpw", " registry.internal"),
    ),
    Rule(
        "redis-cli -a",
        ("redis-cli",),
        rf"redis-cli[^\n|;&]{{0,300}}? -a +{VALUE}",
        ("redis-cli -a ", "s3cretpw", " ping"),
    ),
    Rule(
        "curl -u",
        ("curl",),
        r"(?s)curl\b.{0,1000}? (?:-[a-zA-Z]{0,5}u *|--(?:proxy-)?user[= ]+)"
        r"(?:(')|(\"))?[^\s:\"']{0,200}:(?P<s>(?(1)[^'\n]|(?(2)[^\"\n]|[^\s\"']))+)",
        ("curl -u admin:", "s3cretpw", " https://host"),
    ),
    Rule(
        "flag with one hyphen",
        ("pass ", "password ", "passwd ", "passphrase ", "-token ", "-secret ", "-apikey ", "-pwd "),
        r" -(?i:(?:[a-z]{0,12}(?:store|key)|new|old|admin|user)?pass(?:word|wd|phrase)?"
        rf"|token|secret|apikey|pwd) +{_NOT_A_FLAG}(?!pass:|env:|file:|stdin\b){VALUE}",
        ("keytool -list -storepass ", "changeit", " -keystore app.jks"),
    ),
    Rule(
        "pass: argument",
        ("pass:",),
        rf"pass(?:in|out|word)?[ =][\"']?pass:{VALUE}",
        ("openssl pkcs12 -passout pass:", "marlinfin", " -in a.pem"),
    ),
    Rule(
        "password beside a user",
        (" -u ", " --user ", " --username "),
        rf"{_COMMAND_START}(?=[^\n|;&]{{0,300}}? -[pP] )"
        rf"(?=[^\n|;&]{{0,300}}? (?:-[uU]|--user|--username) +[^\s-])"
        rf"(?!{_SAME_COMMAND}(?<![\w.-])(?:{_NO_PASSWORD}) {_SAME_COMMAND}(?<= )-[pP]){_SAME_COMMAND} -[pP] +"
        rf"{_NOT_A_FLAG}{_NOT_A_PORT}{VALUE}",
        ("zorp upload -u ci -p ", "marlinfin", " dist/app"),
    ),
    _option("database -P", "sqlcmd|osql|isql|bcp|ipmitool|mosquitto_|zip", "-P *", "sqlcmd -S db -P "),
    _option("upload or archive -p", "twine|7z|rar |cqlsh|rabbitmqadmin", "-p *", "twine upload -p "),
    _option(
        "directory or keychain -w", "ldap|-generic-password|-internet-password", "-w +", "ldapadd -x -w "
    ),
    _option("package or cipher -k", "nuget push|choco push|openssl enc", "-k +", "dotnet nuget push a -k "),
    _option("key passphrase", "ssh-keygen", "-[NP] +", "ssh-keygen -t ed25519 -N "),
    Rule(
        "PowerShell secure string",
        ("convertto-securestring",),
        rf"(?i)ConvertTo-SecureString(?: +-\w+)*+ +{VALUE}",
        ("ConvertTo-SecureString '", "marlinfin", "' -AsPlainText"),
    ),
    Rule(
        "user and password in one word",
        ("sqlplus", "smbclient", "lftp", "http "),
        r"(?:sqlplus(?: -\w)* [\w$]+/|smbclient[^\n|;&]{0,300}? -U *[\w\\/.-]+%|lftp -u [\w.-]+,"
        r"|\bhttp[^\n|;&]{0,300}? (?:-a|--auth) [\w.-]+:)(?P<s>[^\s\"'@]+)",
        ("sqlplus app/", "marlinfin", "@db"),
    ),
    Rule(
        "token given to a login",
        ("cargo login", "vault login", "bao login", "authtoken "),
        rf"(?:(?:cargo|vault|bao) login|authtoken)(?: +--registry \S+| +-[\w=-]+)*+"
        rf" +{_NOT_A_FLAG}(?!\w+=)(?=\S{{8}}){VALUE}",
        ("cargo login ", "marlinfin", " && cargo publish"),
    ),
    Rule(
        "value given to a login",
        (" login ", " auth ", " authenticate ", "-token ", "-key "),
        rf" (?:login|auth|authenticate|(?:set|add|use)-(?:api-)?(?:token|key)){_FLAGS} +[\"']?"
        r"(?P<s>(?=[\w.+=-]{0,99}\d)(?![a-z-]+\d?[a-z-]*\s)(?:\w\.)?\w[\w+=-]{9,}+)(?![^\s\"'`;&|)])",
        ("zorp auth ", "q7w2e9r4t6y1", " --verbose"),
    ),
    Rule(
        "secret on standard input",
        ("echo ", "printf "),
        rf"{_PRINTS}(?![yYnN] ){VALUE}"
        rf" *\|(?!\|){_TAKES_A_SECRET}",
        ("echo ", "s3cretpw", " | zorp secret put DEPLOY"),
    ),
    Rule(
        "encoded text given to a decoder",
        _DECODERS,
        rf"{_PRINTS}[\"']?{_ENCODED}[\"']?\s*\|\s*{_DECODES}",
        ("echo ", "Y29ycmVjdGhvcnNl", " | base64 -d > .auth"),
    ),
    Rule(
        "encoded text after its decoder",
        (*_DECODERS, "atob(", "b64decode(", "decode64("),
        rf"(?:{_DECODES}[^\n|;&]{{0,200}}?<<(?:< *|-? *[\"']?\w+[\"']?[^\n]{{0,200}}\n)[\"']?"
        rf"|(?:atob|b64decode|decode64|FromBase64String|Buffer\.from(?=\([^)]{{0,4000}}base64))\(b?\\?[\"'])"
        rf"{_ENCODED}",
        ("base64 --decode > .auth <<< ", "Y29ycmVjdGhvcnNl", "\n"),
    ),
    Rule(
        "value written to a secret's file",
        ("echo ", "printf "),
        rf"{_PRINTS}{VALUE}(?: *\| *base64{_FLAGS})? *{_TO_A_SECRETS_FILE}",
        ("echo ", "marlinfin", " > ~/.zorp/token"),
    ),
    Rule(
        "here-document written to a secret's file",
        ("<<",),
        rf"cat(?=[^\n]{{0,200}}?{_TO_A_SECRETS_FILE})[^\n]{{0,200}}?<<-? *[\"']?(?P<end>\w+)[^\n]*+\n"
        r"(?P<s>(?s:.){1,4000}?)\n\s*(?P=end)\b",
        ("cat > .token <<'EOF'\n", "marlinfin", "\nEOF"),
    ),
    Rule(
        "secret in a here-string",
        ("<<<",),
        rf"{_COMMAND_START}(?=[^\n|;&]*<<<){_TAKES_A_SECRET}{_SAME_COMMAND}<<< *{VALUE}",
        ("zorp login --password-stdin <<< ", "s3cretpw", "\n"),
    ),
    Rule(
        "value stored as a secret",
        ("secret", "kv put "),
        rf"(?:secrets?[ :](?:set|put|add|create|update)|kv put \S+|set --secret){_FLAGS} +"
        rf"(?:[\"']?\w[\w:./-]*[\"']? +{_NOT_A_FLAG}{_NOT_A_WORD}(?![\w.-]+=)|[\w.-]+=){VALUE}",
        ("zorp secrets set DEPLOY=", "marlinfin", " --app shop"),
    ),
    Rule(
        "value of a stored secret",
        ("--value", "--data", "--plaintext", "--text"),
        rf"(?i)(?:secret|put-parameter|encrypt){_SAME_COMMAND}"
        rf" --(?:value|data|plaintext|text)[ =]{_NOT_A_FLAG}{VALUE}",
        ("zorp keyvault secret set --name deploy --value ", "marlinfin", " --quiet"),
    ),
    Rule(
        "secret set by a command",
        _SETTERS,
        rf"(?:{'|'.join(_SETTERS)}){_FLAGS} +"
        rf"(?i:\S{{0,80}}?(?:{SECRET_NAME}|requirepass)) +{_NOT_A_FLAG}{VALUE}",
        ("aws configure set aws_secret_access_key ", "wJalr/K7MDENG", ""),
    ),
)
