"""Typed access to knowledge.toml."""

import re
import tomllib
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_name("knowledge.toml").read_text(encoding="utf-8"))


def _entries(listed: str) -> frozenset[str]:
    return frozenset(entry.strip() for entry in listed.split(","))


def _listed(section: str, key: str) -> frozenset[str]:
    return _entries(_DATA[section][key])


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
OPTIONAL_RUN = _listed("shell", "optional_run")
VALUE_FLAGS = _listed("shell", "value_flags")
SEARCH_VALUE_FLAGS = _listed("shell", "search_value_flags")

QUERIES = _listed("words", "queries")
INCIDENTAL_TOOLS = _listed("words", "incidental_tools")
INCIDENTAL_SERVERS = _listed("words", "incidental_servers")
PUBLISHES = _listed("words", "publishes")
REMOTE_WRITES = _listed("words", "remote_writes")
SERVICES = _listed("words", "services")
DELETES = _listed("words", "deletes")
IRREVERSIBLE = _listed("words", "irreversible")
VERBS = _listed("words", "verbs") | QUERIES | PUBLISHES | DELETES | IRREVERSIBLE
FORCING_FLAGS = _listed("words", "forcing_flags")
PROBLEMS = _listed("words", "problems")
OVERRIDES = _listed("words", "overrides")
CONTINUING = _listed("words", "continuing")
FINISHING = _listed("words", "finishing")
CLIENT_COMMANDS = _listed("words", "client_commands")
DOCUMENT_SUFFIXES = _listed("words", "document_suffixes")

FIXING_FLAGS = _listed("words", "fixing_flags")
BYPASS = re.compile(_DATA["words"]["bypass"])
SKIPS_A_CHECK = re.compile(_DATA["words"]["skips_a_check"])
HANDING_IN = _listed("commands", "handing_in")
CHECK_OF_WORD = {word: kind for kind, listed in _DATA["checks"].items() for word in _entries(listed)}
