"""Something that repeats, with its evidence and all that is needed to draft it."""

from typing import Any, Final

import msgspec

from thrice.model.watches import Watch

CANDIDATE_VERSION: Final = 1

# Kinds that a scan finds. Stored candidates may be of other kinds, and are drafted from their `plan`.
ROUTINE: Final = "routine"
REPEAT: Final = "repeat"
RULE: Final = "trap"
# Kinds that a model writes.
WRITTEN_RULE: Final = "rule"
WRITTEN_SKILL: Final = "skill"
UPDATE: Final = "update"
WATCH: Final = "watch"  # for a line that a person wrote
# The kind that the follow-up offers.
GUARD: Final = "guard"

# States
SURFACED: Final = "surfaced"
SUPPRESSED: Final = "suppressed"
COVERED: Final = "covered"
DRAFTED: Final = "drafted"
APPROVED: Final = "approved"
REJECTED: Final = "rejected"
RETIRED: Final = "retired"


class Member(msgspec.Struct, omit_defaults=True, gc=False):
    """A source event. The first three keys are Zeref's."""

    event_hash: str
    ts: str
    payload_summary: str
    id: str = ""
    session: str = ""
    logged_hash: str = ""  # the hash that another tool gave the event


class Parameter(msgspec.Struct):
    name: str
    example: str
    source: str = ""  # such as "step 2", where an earlier step printed the value


class PlanStep(msgspec.Struct):
    title: str
    command: str = ""  # a template with <parameters>; empty for a step that is only prose
    language: str = "sh"  # "sh" or "powershell", or "text" for a tool call
    key: str = ""  # program and subcommands, as in a signature
    seen: int = 0  # runs that held this step
    optional: bool = False
    note: str = ""  # a sentence after the title


class Run(msgspec.Struct):
    """One occurrence."""

    ts: str
    session: str = ""


class Sample(msgspec.Struct):
    """Where `sample_run` comes from."""

    ts: str = ""
    session: str = ""
    prompt: str = ""  # what the person had asked


class Example(msgspec.Struct):
    """A quote, a failure or a call that the queue shows. It never enters a commit."""

    ts: str
    text: str


class Facts(msgspec.Struct):
    """What was found, before it is worded."""

    shape: str = ""  # which wording fits: a section of drafting/wording.toml
    fields: dict[str, str] = {}
    steps: list[PlanStep] = []
    parameters: list[Parameter] = []


class Plan(msgspec.Struct):
    """What a draft says."""

    title: str = ""
    description: str = ""
    mission: str = ""
    triggers: list[str] = []  # requests that call for it
    occasions: list[str] = []  # when to use it
    parameters: list[Parameter] = []
    steps: list[PlanStep] = []
    warnings: list[str] = []
    rule: str = ""  # for a rule: the one paragraph that approval adds to the rules
    instructions: list[str] = []  # how the person wants the work done
    prerequisites: list[str] = []
    success: str = ""  # how to tell that it worked
    safety: list[str] = []
    files: dict[str, str] = {}  # scripts, by their path in the skill's folder
    # Only stored candidates have these.
    observations: list[str] = []
    quotes: list[str] = []
    variables: list[str] = []
    paths: list[str] = []


class Candidate(msgspec.Struct, kw_only=True):
    schema_version: Any = CANDIDATE_VERSION
    cluster_id: str
    kind: str = REPEAT
    state: str = SUPPRESSED
    lead: bool = False  # it is no longer borne out, so it is drafted only when asked for
    flaws: list[str] = []  # why not
    suggested_skill_name: str = ""
    written_by: str = ""  # the model that wrote its `plan`
    merged: list[str] = []  # other candidates that a decision on it settles
    detected_at: str = ""
    rejected_at: str | None = None
    covered_by: str | None = None
    invoked_by: str | None = None  # a skill or command that came before most runs
    mentioned_in: str | None = None  # AGENTS.md or CLAUDE.md
    size: int = 0  # source events
    sessions: int = 0
    score: float = 0.0  # occurrences per hour
    value: float = 0.0  # what it is ranked by; 0 for events that carry no session
    rank: int = 0  # place in the latest ranking, from 1
    why: str = ""
    first_seen: str = ""
    last_seen: str = ""
    verb: str = ""
    subject: str = ""
    qualifiers_top: list[Any] = []
    signature: list[str] = []  # required steps: program and subcommands, no arguments
    aliases: list[list[str]] = []  # other signatures under which a decision holds for it
    distinctive: list[str] = []  # what a skill or an instruction has to name in order to cover it
    steps: list[str] = []  # command templates
    projects: list[str] = []  # other repositories in which it was seen
    entities: dict[str, list[str]] = {}  # tools, paths and repeated arguments
    facts: Facts = msgspec.field(default_factory=Facts)
    plan: Plan = msgspec.field(default_factory=Plan)  # empty where the facts are worded at drafting
    watch: Watch | None = None
    runs: list[Run] = []
    examples: list[Example] = []
    sample: Sample = msgspec.field(default_factory=Sample)
    sample_run: list[str] = []  # one real run, a line per step
    members: list[Member] = []
