"""Writes a script that keeps being rewritten as a skill that holds it."""

from collections import Counter

from thrice.drafting.evidence import member_of, new_candidate
from thrice.drafting.generalise import Use, template_of
from thrice.drafting.markdown import code
from thrice.drafting.naming import name_from
from thrice.drafting.parameters import Parameters
from thrice.drafting.titles import agreed_description, in_sentence
from thrice.mining.detectors.scripts import Script
from thrice.mining.knowledge import SCRIPT_SUFFIXES
from thrice.model.candidates import SCRIPT, Candidate, Plan, PlanStep, Run, Sample
from thrice.text import count, join_words, slug


def describe_script(script: Script) -> Candidate:
    typical, events = script.versions[0], script.occasions
    described = agreed_description(events)
    title = described or f"Run the {' '.join(script.names[:3])} script"
    suffix = SCRIPT_SUFFIXES[typical.interpreter.rstrip("0123456789.")]
    file = f"scripts/{slug(name_from(title), 40) or 'run'}{suffix}"
    parameters = Parameters()
    command = f"{typical.interpreter} <skill-folder>/{file}"
    if typical.source:
        sources = [v.source for v in script.versions if v.source and v.source.key == typical.source.key]
        source = template_of([Use(run, step) for run, step in enumerate(sources)], parameters, piped=False)
        command = f"{source} | {command}"
    names = Counter(name for version in script.versions for name in version.names if name in script.names)
    handled = join_words(
        [code(name) for name, _ in sorted(names.items(), key=lambda item: (-item[1], item[0]))[:5]]
    )
    plan = Plan(
        title=title,
        description=f"Use this skill whenever you need to {in_sentence(title)}. Do not write a new script.",
        mission=f"{code(file)} is the form that has worked most often. It deals with {handled}.",
        occasions=[f"When you are about to write a throwaway {typical.interpreter} script for this"],
        parameters=parameters.listed([], {}),
        steps=[
            PlanStep(
                "Run the script. <skill-folder> is the folder of this file", command, seen=script.sessions
            )
        ],
        files={file: typical.text + "\n"},
    )
    members = [member_of(event, f"wrote a {typical.interpreter} script") for event in events]
    runs = [Run(event.ts, event.session) for event in events]
    candidate = new_candidate(SCRIPT, name_from(title), script.signature, plan, members, runs)
    candidate.why = (
        f"Written from scratch {count(len(events), 'time')} in {count(script.sessions, 'session')}."
    )
    candidate.sample = Sample(typical.event.ts, typical.event.session)
    candidate.sample_run = typical.text.splitlines()[:10]
    if not described:
        candidate.flaws.append("Nothing in the history says what the script is for.")
    return candidate
