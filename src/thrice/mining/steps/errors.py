"""The one taxonomy of errors: what a command's output says went wrong, in any toolchain.

A `CuedPattern` runs only on lines that hold one of its cues, so each alternative must contain one.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from thrice.mining.steps.line_patterns import CuedPattern
from thrice.text import one_line

# What a task runner or a test reporter puts before a line: "[lint] ", "web:test: ", "✗ ", "--- ".
_LEAD = r"^(?:\[[^\]]+\]\ +|[\w@/.-]+[: ][\w:-]+:\ )?(?:\ *---\ |\*\*\ |[^\w+\"'`/\#*|>-]{0,4})"

# The shell itself, or one of its utilities, could not do what it was asked.
_COMPLAINT = r"""
      ^(?:\S*/)?(?:(?:ba|z|da|k)?sh|\(eval\))(?::\w+)?(?::\ ?(?:line\ )?\d+)?:\ .*
        (?i:not\ found|no\ such\ file|no\ matches|denied|not\ permitted|syntax\ error|parse\ error|unmatched
           |bad\ (?:substitution|pattern|math)|read-only|unexpected)
    | ^(?!warning)[a-z][\w.-]*:\ (?:\S.*:\ )?(?:No\ such\ file\ or\ directory|Permission\ denied
           |command\ not\ found|(?:illegal|invalid|unrecognized)\ option|regex\ parse\ error)
    | ^jq:\ (?:parse\ )?error | ^fatal:\ | is\ not\ recognized\ as\ (?:the\ name|a\ name|an\ internal)
    | ^\s*\+\ FullyQualifiedErrorId\ | ^ParserError: | ^[A-Z][a-z]+-[A-Z]\w+\ ?:\ .*(?:[Cc]annot|not\ find)
"""
_COMPLAINT_CUES = (
    "not found, no such file, no matches, denied, not permitted, syntax error, parse error, unmatched, "
    "bad sub, bad pat, bad math, read-only, unexpected, l option, d option, jq: error, fatal: , "
    "not recognized, errorid, parsererror, cannot, not find"
)
COMPLAINT = CuedPattern(f"(?x){_COMPLAINT}", _COMPLAINT_CUES)
# A line that says why something failed.
_CAUSE = rf"""
      {_LEAD}(?:ERROR\b|[Ee]rror(?:\[\w+\]|\ [A-Z]+\d+)?:|(?:fatal|panic|FATAL):|ERR_[A-Z_]+
        |(?:E\ +)?(?:\w+\.)*[A-Z]\w*(?:Error|Exception)(?:\ \[\w+\])?:\ |unknown\ (?:flag|command|option))
    | ^\S.*?[\d)]\ ?[:-]\ (?:fatal\ )?error\b | ^[\w./-]+\ ?:\ error\b(?::|\ [A-Z]+\d)
    | ^(?:\s+\d+|\S+):\d+\ +error\b
    | ^thread\ .*\ panicked\ at | :\ command\ not\ found | \(HTTP\ [45]\d\d\) | ^curl:\ \(\d+\)
    | ^CONFLICT\ \( | ^\ !\ \[(?:remote\ )?rejected\] | ^Segmentation\ fault | ^GraphQL:\ \w
    | ^(?:Failed\ to|[A-Z][a-z]+\ failed)\b
"""
# A line that says only that it did.
_VERDICT = rf"""
      {_LEAD}(?:FAIL(?:ED|URE)?\b|\(fail\)|Traceback\ \(most|npm\ (?:ERR!|error)|ELIFECYCLE|Failed!
        |(?:BUILD|TEST|Build)\ FAIL|g?make(?:\[\d+\])?:\ \*\*\*|[Ee]xit\ status\ [1-9]\d*$)
    | (?:^\W*|[,;:|(]\ *|(?:Found|Tests|Files|with)\ +)[1-9]\d*\ (?:tests?\ )?
        (?:failed|failing|fail|failures?|errors?|Error\(s\)|issues:)(?=\ *(?:$|[,;.|()*]|in\ ))
    | ^test\ result:\ FAILED | ^(?:EXIT|[Ee]xit)(?:[_\ ](?:CODE|code))?\ ?[=:]\ ?[1-9]\d*$
"""
_FAILURE_CUES = (
    "fail, error, err!, err_, exception, fatal, panic, traceback, ***, exit, unknown, not found, (http, "
    "elifecycle, curl: (, conflict (, rejected], segmentation, graphql:, issues:"
)
# Something failed, whatever the exit status says.
FAILURE = CuedPattern(f"(?x){_CAUSE}|{_VERDICT}", _FAILURE_CUES)
# Either of them, in one pass over the text.
TROUBLE = CuedPattern(f"(?x){_COMPLAINT}|{_CAUSE}|{_VERDICT}", f"{_COMPLAINT_CUES}, {_FAILURE_CUES}")
# The command was spelled wrongly for this machine or project.
MISUSE = CuedPattern(
    r"""(?ix)
      command\ not\ found | (?-i::\ not\ found) | not\ recognized\ as | no\ such\ (?:option|command|task)
    | (?:unknown|unrecognized|unexpected|invalid|illegal|unsupported)
        \ (?:sub)?(?:command|flag|option|argument|shorthand|choice|json\ field|switch)
    | missing\ script | script\ not\ found | command\ \S+\ not\ found | no\ rule\ to\ make\ target
    | does\ not\ contain\ recipe | no\ matches\ found | externally-managed | no\ module\ named | ^usage:
    | was\ replaced\ by | requires?\ (?:a|an|the)\ \S+\ (?:flag|argument) | parameter\ cannot\ be\ found
    | flag\ provided\ but\ not\ defined
    """,
    "not found, not recognized, unknown, unrecognized, unexpected, invalid, illegal, unsupported, no such, "
    "missing script, no rule, not contain, no matches, externally, no module, usage:, replaced by, require, "
    "cannot be found, flag provided",
)
# Something that it named, or needed, was not there.
MISSING = CuedPattern(
    r"""(?ix)
      not\ found | no\ such\ file | could\ not\ (?:resolve\ to|find) | can(?:no|'?)t\ find | does\ not\ exist
    | permission\ denied | operation\ not\ permitted | is\ not\ set | must\ be\ set | is\ required
    | no\ upstream | not\ a\ git\ repository | does\ not\ contain\ main\ module
    """,
    "not, no such, find, denied, must be, required, no upstream",
)
# Trouble that passes by itself.
BLIP = CuedPattern(
    r"""(?ix)
      timed?\ ?out | connection\ (?:reset|refused|closed) | \bE(?:CONNRE|TIMEDOUT|AI_AGAIN|NOTFOUND)
    | could\ not\ resolve\ host | temporary\ failure | network\ is\ unreachable | rate\ limit | HTTP\ 5\d\d
    | \b50[234]\b | bad\ gateway | service\ unavailable | TLS\ handshake | index\.lock | error\ connecting
    """,
    "timeout, timedout, time out, timed out, connect, econnre, eai_again, enotfound, resolve host, "
    "temporary, unreachable, rate limit, http 5, 502, 503, 504, gateway, unavailable, handshake, index.lock",
)
# The command ran well, and found fault with the code.
RED = re.compile(
    r"""(?mx)
      ^\W{0,4}(?:FAIL|FAILED)\b | AssertionError | \bassert | error\ (?:TS|CS)\d | error\[E\d | CONFLICT
    | \b\d+\ (?:failed|failing|fail|issues?|problems?|errors?)\b | ^\S+:\d+:\d+:\  | test\ result:
    """
)

# A runner's closing words, which hold whatever else a run has printed.
FAILED_RUN = re.compile(f"(?mx){_VERDICT}|exited\\ with\\ code\\ [1-9]")
PASSED_RUN = re.compile(
    r"(?m)^\W*0 fail|test result: ok|^PASS$|^ok\s+\S+\s|\b\d+ passed\b|(?i:(?:build|test) succeeded)|^Passed!"
)

# A compiler's or a linter's finding that is more than a warning, in the form that most of them share.
_FINDING = re.compile(r"(?m)^[\w./\\-]+\.\w+:\d+:\d+: (?!warning|note|info|hint)\S")
_POSITION = re.compile(r":\d+:\d+: ")  # far quicker to look for than a whole finding

_PASSES_ON_FAILURE = re.compile(r"exited with|(?:task|[Cc]ommand) failed|could not compile|aborting due")
_STATES_CAUSE = re.compile(_CAUSE, re.VERBOSE)
# A compiler's or a linter's finding: a place in a file, then words.
_DIAGNOSTIC = re.compile(r"^(?:\[[^\]\n]+\] +)?[\w./\\:-]+\.\w+(?::\d+:\d+:?|\(\d+,\d+\):) +\S.*", re.M)
_SAYS_NOTHING = re.compile(r"(?i)exit (?:code|status):? \d+|…|\W*")
_PARTICULARS = re.compile(r"\S*[/\\]\S*|\S+:\d+\S*|\d+")
_MAX_LINE = 160


def has_finding(output: str) -> bool:
    return bool(_POSITION.search(output) and _FINDING.search(output))


@lru_cache(1024)
def error_line(output: str) -> str:
    """The line that best says what went wrong, or else the last that says anything."""
    lines = chain(_by_worth(output), reversed(output.splitlines()))
    line = next((line for line in lines if not _SAYS_NOTHING.fullmatch(line.strip())), "")
    message = re.search(r'"message": ?"((?:[^"\\]|\\.)+)"', line)
    return one_line(message[1] if message else line, _MAX_LINE)


@lru_cache(1024)
def error_lines(output: str) -> list[str]:
    """Every line that reports a failure or a misuse."""
    return list(dict.fromkeys(chain(*(kind.lines_in(output) for kind in (COMPLAINT, FAILURE, MISUSE)))))


def telling_lines(output: str, limit: int) -> list[str]:
    """The lines that say most, best first. Of those that differ only in paths and numbers, one is kept."""
    distinct: dict[str, str] = {}
    for line in _by_worth(output):
        distinct.setdefault(_PARTICULARS.sub("", line[: 2 * _MAX_LINE]), line)
        if len(distinct) == limit:
            break
    return list(distinct.values())


def _by_worth(output: str) -> Iterator[str]:
    yield from COMPLAINT.lines_in(output)
    failures = list(FAILURE.lines_in(output))
    misuses = list(MISUSE.lines_in(output))
    yield from (line for line in misuses if not line.lower().startswith("usage:"))
    own = [line for line in failures if not _PASSES_ON_FAILURE.search(line)]
    yield from filter(_STATES_CAUSE.search, own)
    yield from (found[0] for found in _DIAGNOSTIC.finditer(output))
    yield from misuses
    yield from own
    yield from failures
    yield from MISSING.lines_in(output)
