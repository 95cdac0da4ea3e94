"""The numbers that decide whether something is found, each with its reason."""

# Evidence

MIN_SESSIONS = 3  # twice can be one task that was resumed
MIN_STRIKES = 2  # a failure costs more than a repeated step, and its fix is checked
USUAL_SHARE = 0.6  # "usually": a clear majority, which two runs of three reach
SAME_EVIDENCE = 0.5  # two findings that share this much of their evidence are one

# Routines

MAX_GAP = 3  # other commands between two steps: further apart, they belong to different work
STEADY_SHARE = 0.75  # of a routine's sessions, those that must hold a step for it to join
MAX_STEPS = 10  # a longer skill is not read
MAX_VARYING_WORDS = 2  # with more, two commands are no longer nearly alike
COVERING_SHARE = 2 / 3  # of a routine's runs, those that a skill must come before to count as doing it

# Traps

RETRY_WITHIN = 8  # calls that do more than look: later than this, the agent has moved on
RETRY_LIKENESS = 0.5  # the share of its words that a retry keeps
SMALL_CHANGE = 4  # words: after a bigger change, nobody can say which one mended it
CONTRADICTED_SHARE = 0.25  # a form that works this often is not at fault
