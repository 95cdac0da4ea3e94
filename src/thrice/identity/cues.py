"""The English words that show whether a sentence is for a technology or against it."""

from thrice.identity.spotting import LIST_WORDS
from thrice.identity.words import word_set

CLAUSE_BREAKS = word_set(", ; : ( ) — – but because so although though while whereas then since")
NEGATIONS = word_set(
    """aren't can't cannot cant couldn't didn't didnt doesn't doesnt don't dont hardly hasn't haven't isn't
    mustn't neither never no nobody nor not nothing rarely seldom shouldn't shouldnt wasn't without won't
    wont wouldn't"""
)
UNDECIDED = word_set(
    """? could ad apparently article blog book compare compared comparing conference consider considered
    considering course curious debating evaluate evaluated evaluating heard hiring interview maybe meetup
    might newsletter perhaps pitch pitched pitching podcast possibly proposed recommends recruiter
    reportedly resume rumor rumour rumoured someday suggested supposedly survey talk thinking thread
    tutorial undecided unsure vacancy versus video vs webinar whether wondering"""
)
OTHER_PEOPLE = word_set(
    """agency boss candidate colleague companies competitor competitors consultant contractor coworker
    everyone folks friend he her his manager others people she somebody someone teammate their they
    vendor"""
)
AGAINST = word_set(
    """abandon abandoned abandoning against avoid avoided avoiding avoids axed ban banned decommission
    decommissioned deprecate deprecated despise detest disallow discourage discouraged dislike disliked
    dislikes ditch ditched ditching drop dropped dropping dump dumped eliminate eliminated except forbid
    forget goodbye hate hated hates kill killed leave leaving left loathe outgrew outgrown prohibit quit
    refuse regret reject rejected remove removed removing replace replaced replaces replacing resist retire
    retired retiring scrap scrapped shun skip skipping stop stopped sunset sunsetting uninstall uninstalled
    uninstalling vetoed"""
)
AGAINST_PAIRS = frozenset(
    tuple(pair.split())
    for pair in (
        "instead of", "rather than", "away from", "rid of", "tired of", "sick of", "clear of", "place of",
        "done with", "up with", "up on", "gave up", "phase out", "phasing out", "phased out", "ripped out",
        "rip out", "ruled out", "switched off", "shut down",
        "better than", "out of", "on from",
        "no circumstances", "apart from",
    )
)  # fmt: skip
# Words that may stand between a cue and its term: "never [ever want to use any] Angular".
GLUE = word_set(
    """a an the any our my all more longer ever again really even plain raw old legacy new to use uses using
    used want like enjoy recommend write writing do doing choose pick touch introduce add adopt need stand
    fan big of be with work working going go rely on build start anything in suggest allow will i reach for
    choosing picking picked adopting introducing should rather"""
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
        """again altogether any anymore anywhere as at by completely entirely ever every everywhere for from
        here if in into last next now on please this to today unless when whenever where wherever with
        years"""
    )
    | {""}
)
COPULAS = word_set("is are was were has have been feels felt seems gets got being should must be")
DEGREES = word_set("a an too so very really just way far such pretty now total absolutely")
CONDEMNING = word_set(
    """abandoned annoying atrocious avoided awful bad banned bloated brittle buggy clunky cumbersome dead
    deprecated disallowed disaster discouraged dreadful dropped flaky forbidden fragile frustrating garbage
    gone headache hell history horrible insecure junk lousy mess miserable mistake nightmare nonsense
    obsolete off-limits out outdated overkill overrated pain painful pointless prohibited removed replaced
    retired rubbish sucks tedious terrible trap trash ugly unbearable unmaintainable unreliable unusable
    useless vetoed worst"""
)
COMPLAINING = word_set("slow slower worse harder heavier heavy verbose complex complicated confusing")
PERMITTING = word_set("allowed permitted used welcome option worth wanted acceptable")
# Anywhere in a sentence, these make a bare mention too doubtful to count as use.
SOURING = (CONDEMNING - word_set("out gone")) | word_set(
    """annoying behind bit bites bitten burden burned burnt complexity costly curse decommissioned departed
    disappointed disappointing eats expensive fighting frustrating hassle hate hates headaches hog hogs hurt
    hurts inherited killing legacy loathe miserable outgrew overcomplicated overhead overwhelming painfully
    poor poorly regret regretted ruined ruled sadly shut sick sluggish struggle struggled struggling stuck
    suck sucked suffer sunset trouble tried ugh unfortunately unhappy unwieldy waste wasted wish worse worst
    yuck"""
)
# Just before a term, these single it out as the one that was chosen.
CHOSEN = word_set("use using prefer love chose picked to onto by adopted favour favor")
WINNING = word_set("beats instead over rather replaced replaces wins")  # just after it
# A sentence with none of these speaks for every term in it.
DOUBTING = frozenset().union(
    *(NEGATIONS, UNDECIDED, OTHER_PEOPLE, AGAINST, MOVING, CONDEMNING, COMPLAINING, SOURING),
    (first for first, _ in AGAINST_PAIRS),
    word_set("anything as chose if over prefer prefers than too unlike used > →"),
)
