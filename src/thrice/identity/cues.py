"""The English words that show whether a sentence is for a technology or against it."""

from thrice.identity.spotting import LIST_WORDS
from thrice.identity.words import word_set

CLAUSE_BREAKS = word_set(", ; : ( ) — – but because so although though while whereas then since")
NEGATIONS = word_set(
    """no not never don't dont doesn't didn't won't wouldn't shouldn't can't cannot mustn't isn't aren't
    wasn't haven't neither nor nobody without"""
)
UNDECIDED = word_set(
    """? maybe perhaps might whether consider considering considered evaluate evaluating evaluated comparing
    compare compared vs versus wondering unsure undecided someday article tutorial podcast blog book
    conference heard apparently reportedly interview resume recruiter hiring ad vacancy rumour rumor
    suggested proposed"""
)
OTHER_PEOPLE = word_set(
    "they their he she his her competitor competitors friend colleague coworker candidate vendor people"
)
AGAINST = word_set(
    """avoid avoids avoiding avoided hate hates hated dislike dislikes disliked detest loathe despise drop
    dropped dropping ditch ditched ditching abandon abandoned abandoning ban banned forbid stop stopped quit
    remove removed removing replace replaced replacing replaces retire retired retiring deprecate deprecated
    reject rejected regret refuse scrapped uninstall uninstalled against goodbye except"""
)
AGAINST_PAIRS = frozenset(
    tuple(pair.split())
    for pair in (
        "instead of", "rather than", "away from", "rid of", "tired of", "sick of", "clear of", "place of",
        "done with", "up with", "up on", "gave up", "phase out", "phasing out", "phased out", "ripped out",
        "rip out", "ruled out", "better than", "out of", "on from",
        "no circumstances", "apart from",
    )
)  # fmt: skip
# Words that may stand between a cue and its term: "never [ever want to use any] Angular".
GLUE = word_set(
    """a an the any our my all more longer ever again really even plain raw old legacy new to use uses using
    used want like enjoy recommend write writing do doing choose pick touch introduce add adopt need stand
    fan big of be with work working going go rely on build start anything in suggest allow choosing picking
    picked adopting introducing should rather"""
)
MOVING = word_set(
    """migrate migrated migrating migration move moved moving switch switched switching port ported porting
    convert converted converting rewrite rewrote rewriting rewritten shift shifted shifting transition
    transitioned transitioning went changed swap swapped swapping split splitting broke breaking"""
)
# After a cue, these still mean the technology itself; any other noun is a thing made with it.
GENERIC = word_set(
    "api apis approach architecture auth authentication code database databases framework style tokens"
)
ENDS_PHRASE = (
    CLAUSE_BREAKS
    | LIST_WORDS
    | word_set(
        """again altogether any anymore anywhere as at by completely entirely ever every everywhere for
        from here if in into last now on please this to today unless when whenever where wherever with
        years"""
    )
    | {""}
)
COPULAS = word_set("is are was were has have been feels felt seems gets got being should must be")
DEGREES = word_set("a an too so very really just way far such pretty now total absolutely")
CONDEMNING = word_set(
    """abandoned avoided awful bad banned bloated clunky dead deprecated disaster dropped forbidden horrible
    mess mistake nightmare off-limits overkill overrated pain painful prohibited removed replaced retired
    sucks terrible flaky out unmaintainable garbage trash headache dreadful unusable outdated obsolete
    gone"""
)
COMPLAINING = word_set("slow slower worse harder heavier heavy verbose complex complicated confusing")
PERMITTING = word_set("allowed permitted used welcome option worth wanted acceptable")
# Anywhere in a sentence, these make a bare mention too doubtful to count as use.
SOURING = (CONDEMNING - word_set("out gone")) | word_set(
    """annoying burned burnt complexity disappointed disappointing fighting frustrating hate hassle
    miserable overhead overcomplicated regret regretted struggle struggled struggling suffer tried ugh
    unhappy waste wasted wish worse worst yuck"""
)
# Just before a term, these single it out as the one that was chosen.
CHOSEN = word_set("use using prefer love chose picked to onto by adopted favour favor")
# A sentence with none of these speaks for every term in it.
DOUBTING = frozenset().union(
    *(NEGATIONS, UNDECIDED, OTHER_PEOPLE, AGAINST, MOVING, CONDEMNING, COMPLAINING, SOURING),
    (first for first, _ in AGAINST_PAIRS),
    word_set("anything as chose if over prefer prefers than unlike used > →"),
)
