"""Typed access to knowledge.toml."""

import re
import tomllib
from pathlib import Path

from thrice.text import stem

_DATA = tomllib.loads(Path(__file__).with_name("knowledge.toml").read_text(encoding="utf-8"))


def entries(listed: str) -> frozenset[str]:
    return frozenset(entry.strip() for entry in listed.split(","))


def _listed(section: str, key: str) -> frozenset[str]:
    return entries(_DATA[section][key])


LOOKING = _listed("commands", "looking")
FILLER = _listed("commands", "filler")
FLOW = _listed("commands", "flow")
COMMON = _listed("commands", "common")
OPENING = _listed("commands", "opening")
STOPPING = _listed("commands", "stopping")
SEARCHES = _listed("commands", "searches")
HTTP_CLIENTS = _listed("commands", "http")
NO_SUBCOMMANDS = _listed("commands", "no_subcommands")
ONE_SUBCOMMAND = _listed("commands", "one_subcommand")
WITH_PLUGINS = _listed("commands", "with_plugins")
TWO_SUBCOMMANDS = _listed("commands", "two_subcommands")

WRAPPERS = _listed("shell", "wrappers")
CONTAINERS = _listed("shell", "containers")
INCIDENTAL_WRAPPERS = _listed("shell", "incidental_wrappers")
INTERPRETERS = _listed("shell", "interpreters")
DISPATCHERS = _listed("shell", "dispatchers")
PACKAGE_RUNNERS = _listed("shell", "package_runners")
OPTIONAL_RUN = _listed("shell", "optional_run")
VALUE_FLAGS = _listed("shell", "value_flags")
SEARCH_VALUE_FLAGS = _listed("shell", "search_value_flags")
SWITCHES = _listed("shell", "switches")
SWITCHES_OF = {key: entries(listed) for key, listed in _DATA["shell"]["switches_of"].items()}

QUERIES = _listed("words", "queries")
INCIDENTAL_TOOLS = _listed("words", "incidental_tools")
INCIDENTAL_SERVERS = _listed("words", "incidental_servers")
PUBLISHES = _listed("words", "publishes")
REMOTE_WRITES = _listed("words", "remote_writes")
SERVICES = _listed("words", "services")
DELETES = _listed("words", "deletes")
IRREVERSIBLE = _listed("words", "irreversible")
VERBS = _listed("words", "verbs") | QUERIES | PUBLISHES | DELETES | IRREVERSIBLE
ORDERS = _listed("words", "orders") | VERBS - _listed("words", "not_orders")
FORCING_FLAGS = _listed("words", "forcing_flags")
PROBLEMS = _listed("words", "problems")
OVERRIDES = _listed("words", "overrides")
FULLEST = _listed("words", "fullest")
CONTINUING = _listed("words", "continuing")
FINISHING = _listed("words", "finishing")
CLIENT_COMMANDS = _listed("words", "client_commands")
DOCUMENT_SUFFIXES = _listed("words", "document_suffixes")
STOP_WORDS = _listed("words", "stop")

IMPERATIVES = _listed("words", "imperatives") | ORDERS
STOCK_TERMS = frozenset(map(stem, _listed("words", "stock") | CONTINUING))
# For each word's stem, the first stem of its line.
CRAFT = {
    stem(word): stem(listed.partition(",")[0])
    for listed in _DATA["words"]["craft"]
    for word in entries(listed)
}
SYNONYMS = [frozenset(map(stem, entries(listed))) for listed in _DATA["words"]["synonyms"]]
GENERATING = _listed("words", "generating")
SERVING = _listed("words", "serving")
RECORDS = _listed("words", "records")
QUIETING_FLAGS = _listed("words", "quieting_flags")
FIXING_FLAGS = _listed("words", "fixing_flags")
BYPASS = re.compile(_DATA["words"]["bypass"])
SKIPS_A_CHECK = re.compile(_DATA["words"]["skips_a_check"])
HANDING_IN = _listed("commands", "handing_in")
SCRIPT_SUFFIXES: dict[str, str] = _DATA["scripts"]["suffixes"]
SCRIPT_KEYWORDS = _listed("scripts", "keywords")
CHECK_OF_WORD = {word: kind for kind, listed in _DATA["checks"].items() for word in entries(listed)}
