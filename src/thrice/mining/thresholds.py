"""Every number that decides whether something is found, with its reason."""

# Evidence

MIN_SESSIONS = 3  # twice can be one task that was resumed
MIN_STRIKES = 2  # a failure costs more than a repeated step, and its fix is checked
USUAL_SHARE = 0.6  # "usually": a clear majority, which two runs of three reach
OPTIONAL_SHARE = 0.3  # below this a step belongs to the occasion
MIN_LIFT = 2.0  # twice the base rate: less than that is what any work looks like
FALSE_ALARM_ODDS = 100  # a history of pure noise may give one false pair in this many histories

# Phrases

FUNCTION_WORD_ZIPF = 6.0  # once in a thousand words or more: grammar, in any language
MAX_TERM_DISTANCE = 4  # two terms further apart than this are not one phrase
MAX_SENTENCES = 12  # of a long prompt, half from each end: the middle describes the occasion
ALIKE = 0.5  # sentences that share half their weight say the same thing
NEARLY_THE_SAME = 0.65  # one word more or less; talk about one subject reaches half by chance
ENOUGH_SUBSTANCE = 4.5  # in term weight: about two ordinary content words and a rare one
SAME_EVIDENCE = 0.5  # a finding that shares this much of its evidence with a better one is that one
MIN_PHRASE_QUALITY = 0.12  # below this, what recurs is the project's subject and not a request

# Routines

PAIR_DISTANCES = (1, 3, 8)  # in distinct steps: adjacent, close, and within one stretch of work
INSEPARABLE_SHARE = 0.75  # steps that are this seldom apart need no proof against chance
MAX_STEPS = 10  # a longer skill is not read
MAX_OPTIONAL_STEPS = 2  # more of them hide the required ones
LONE_COMMAND_SESSIONS = 4  # one command shows no structure, so it takes more to call it a habit
MANY_SESSIONS = 8  # this many show a habit, however long the history is
COVERING_SHARE = 2 / 3  # of a routine's runs, those that a skill must come before to count as doing it

# Traps

RETRY_WITHIN = 8  # calls that do more than look: later than this, the agent has moved on
RETRY_LIKENESS = 0.5  # the share of its words that a retry keeps
SMALL_CHANGE = 4  # words: after a bigger change, nobody can say which one mended it
CONTRADICTED_SHARE = 0.25  # a form that works this often is not at fault
LINT_RULE_SESSIONS = 4  # any rule fires now and then; one that keeps firing is unknown to the agent

# Scripts

SCRIPT_LIKENESS = 0.5  # the share of their telling words that two versions of a script have in common
MIN_SCRIPT_CHARACTERS = 120  # a shorter one is quicker to write than to look up

# Drafts on request

ON_TOPIC = 0.4  # of a topic's weight: people recall a job in other words than they asked for it
NEARLY_AS_GOOD = 0.8  # of the best match: a turn with less is about something that shares a word

# Ranking

FULL_SPREAD_DAYS = 4  # evidence from fewer days may be one feature's work
LASTING_DAYS = 14  # few features take longer
DROPPED_AFTER = 3  # a habit is dropped when it has been absent for this many of its usual gaps
KIND_DECAY = 0.88  # for each better finding of the same kind, so that the first ten are mixed
LEAD_DISCOUNT = 0.7  # a lead needs the person's judgement before it saves anything
COVERED_DISCOUNT = 0.7  # a skill that the person has does this already
MAX_PER_KIND = 12  # nobody reads further
