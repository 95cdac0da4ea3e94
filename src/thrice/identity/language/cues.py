"""The English words that show whether a sentence is for a technology or against it."""

from thrice.identity.language.sentences import word_pairs, word_set
from thrice.identity.language.spotting import LIST_WORDS

CLAUSE_BREAKS = word_set(", ; : ( ) — – but because so although though while whereas then since")
NEGATIONS = word_set(
    """aren't can't cannot cant couldn't didn't didnt doesn't doesnt don't dont hardly hasn't haven't isn't
    mustn't neither never no nobody nor not nothing rarely seldom shouldn't shouldnt wasn't without won't wont
    wouldn't"""
)
# Earlier in its clause, these leave open whether a term is used at all.
SUPPOSING = word_set("can how if learn option possible try trying unless until what why")
AGAINST = word_set(
    """abandon abandoned abandoning avoid avoided avoiding avoids axed ban banned beats decommission
    decommissioned deprecate deprecated despise detest disallow discourage discouraged dislike disliked
    dislikes ditch ditched ditching drop dropped dropping dump dumped eliminate eliminated except forbid
    goodbye hate hated hates leaving left loathe outgrew outgrown prohibit quit refuse regret reject rejected
    remove removed removing replace replaced replaces replacing resist retire retired retiring scrap scrapped
    shun stop stopped sunset sunsetting uninstalled vetoed"""
)
AGAINST_PAIRS = word_pairs(
    """am against, am done, apart from, are done, away from, better than, clear of, decided against, fed up,
    gave up, i'm against, i'm done, instead of, nicer than, no circumstances, on from, phase out, phased out,
    phasing out, place of, rather than, recommend against, rid of, rip out, ripped out, ruled out, sick of,
    simpler than, switched off, tired of, up on, we're done"""
)
# Words that may stand between a cue and its term: "never [ever want to use any] Angular".
GLUE = word_set(
    """a add adopt adopting again all allow an any anything be big bring build choose choosing code do doing
    enjoy even ever fan fighting for go going i in introduce introducing legacy like longer more my need new
    of old on our pick picked picking plain rather raw reach really recommend rely should stand start suggest
    the to touch use used uses using want will with work working write writing"""
)
MOVING = word_set(
    """breaking broke changed convert converted converting migrate migrated migrating migration move moved
    moving port ported porting rewrite rewriting rewritten rewrote shift shifted shifting split splitting swap
    swapped swapping switch switched switching transition transitioned transitioning went"""
)
# After a cue, these still mean the technology itself; any other noun is a thing made with it.
GENERIC = word_set(
    """api apis approach architecture auth authentication code database databases framework style tokens"""
)
ENDS_PHRASE = (
    CLAUSE_BREAKS
    | LIST_WORDS
    | word_set(
        """across after again ages all altogether always any anymore anywhere as at before behind between by
        completely daily entirely ever every everywhere exclusively for from going here i if in instead into
        it last lately more most next now nowadays on only over please rather these this through throughout to
        today too under unless until via we when whenever where wherever which with without years"""
    )
    | {""}
)
COPULAS = word_set("is are was were has have been feels felt seems gets got being should must be")
DEGREES = word_set("a an too so very really just way far such pretty now total absolutely")
CONDEMNING = word_set(
    """abandoned annoying atrocious avoided awful bad banned bloated brittle buggy clunky cumbersome dead
    deprecated disallowed disaster discouraged dreadful dropped flaky forbidden fragile frustrating garbage
    gone headache hell history horrible insecure junk lousy mess miserable mistake nightmare nonsense obsolete
    off-limits out outdated overkill overrated pain painful pointless prohibited removed replaced retired
    rubbish sucks tedious terrible trap trash ugly unbearable unmaintainable unreliable unusable useless
    vetoed worst"""
)
COMPLAINING = word_set("slow slower worse harder heavier heavy verbose complex complicated confusing")
PERMITTING = word_set("allowed permitted used welcome option worth wanted acceptable")
# Anywhere in a sentence, these make a bare mention too doubtful to count as use.
SOURING = (CONDEMNING - word_set("out gone")) | word_set(
    """annoying bit bites bitten burden burned burnt complexity costly curse decommissioned departed
    disappointed disappointing eats expensive fighting frustrating hassle hate hates headaches hog hogs hurt
    hurts inherited killing legacy loathe miserable outgrew overcomplicated overhead overwhelming painfully
    poor poorly regret regretted ruined ruled sadly shut sick sluggish struggle struggled struggling stuck
    suck sucked suffer sunset tried trouble ugh unfortunately unhappy unwieldy waste wasted wish worse worst
    yuck"""
)
# Just before a term, these single it out as the one that was chosen.
CHOSEN = word_set("use using prefer love chose picked to onto by adopted favour favor")
# "I can't use Docker" and "I haven't used Go" are not dislikes.
UNABLE = word_set("can't cannot cant couldn't didn't didnt doesn't doesnt hasn't haven't wasn't")
WINNING = word_set("beats instead over rather replaced replaces wins")  # just after it
# A sentence with none of these speaks against no term.
DOUBTING = frozenset().union(
    *(NEGATIONS, SUPPOSING, AGAINST, MOVING, CONDEMNING, COMPLAINING, SOURING),
    (first for first, _ in AGAINST_PAIRS),
    word_set("anything as chose over prefer than too unlike used > →"),
)
