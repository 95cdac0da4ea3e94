"""Something that repeats, with its evidence and all that is needed to draft it."""

from typing import Any, Final

import msgspec

CANDIDATE_VERSION: Final = 1

# Kinds
ROUTINE: Final = "routine"
REQUEST: Final = "request"
REPEAT: Final = "repeat"
RULE: Final = "trap"
EXPECTATION: Final = "expectation"
COMPANION: Final = "companion"
SCRIPT: Final = "script"

# States
SURFACED: Final = "surfaced"
SUPPRESSED: Final = "suppressed"
COVERED: Final = "covered"
DRAFTED: Final = "drafted"
APPROVED: Final = "approved"
REJECTED: Final = "rejected"
RETIRED: Final = "retired"

WARNING: Final = "(warning)"  # in `distinctive`: a text covers it only by warning against what it names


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
    language: str = "sh"  # "sh", or "text" for a tool call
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


class Plan(msgspec.Struct):
    """What the draft will say."""

    title: str = ""
    description: str = ""
    mission: str = ""
    triggers: list[str] = []  # the person's own recurring words
    occasions: list[str] = []  # when to use it, as seen in the evidence
    parameters: list[Parameter] = []
    steps: list[PlanStep] = []
    warnings: list[str] = []
    safety: list[str] = []
    rule: str = ""  # for a rule: the one paragraph that approval adds to the rules
    quotes: list[str] = []  # the person's typical sentences
    instructions: list[str] = []  # those of them that say how the work is to be done
    observations: list[str] = []  # for a lead: more of the evidence, to judge it by
    prerequisites: list[str] = []
    variables: list[str] = []  # environment variables that the steps expect
    success: str = ""  # how to tell that it worked
    paths: list[str] = []  # files and folders of the repository that it relies on
    files: dict[str, str] = {}  # scripts, by their path in the skill's folder


class Candidate(msgspec.Struct, kw_only=True):
    schema_version: Any = CANDIDATE_VERSION
    cluster_id: str
    kind: str = REPEAT
    state: str = SUPPRESSED
    lead: bool = False  # it takes judgement to state, so it never takes one of the places
    flaws: list[str] = []  # what the check of its draft found
    suggested_skill_name: str = ""
    detected_at: str = ""
    rejected_at: str | None = None
    covered_by: str | None = None
    invoked_by: str | None = None  # a skill or command that came before most runs
    mentioned_in: str | None = None  # AGENTS.md or CLAUDE.md
    size: int = 0  # source events
    sessions: int = 0
    score: float = 0.0  # occurrences per hour
    value: float = 0.0  # what a skill would save; 0 for events that carry no session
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
    plan: Plan = msgspec.field(default_factory=Plan)
    runs: list[Run] = []
    sample: Sample = msgspec.field(default_factory=Sample)
    sample_run: list[str] = []  # one real run, a line per step
    members: list[Member] = []
