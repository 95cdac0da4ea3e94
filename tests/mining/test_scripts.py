import subprocess
import sys

from tests.mined import candidates_of, days, strong_of

PARSER = """
import json, sys
for order in json.load(sys.stdin):
    if order['status'] == 'unbaked':
        print(order['customer']['nickname'], order['flavour']%s)
"""


def parse_orders(session, index, extra=""):
    script = PARSER % (extra or ["", ", order['glaze']", "", ""][index])
    session.run(f'desk orders --day d{index} | python3 -c "{script}"', "", "List unbaked orders")


def test_a_rewritten_script_becomes_a_file_that_runs(repo):
    for index in range(4):
        session = repo.session(24 * index + 1)
        parse_orders(session, index)
        session.save()
    (found,) = repo.json("scan")["candidates"]
    assert (found["kind"], found["why"]) == ("script", "Written from scratch 4 times in 4 sessions.")
    assert found["steps"] == [
        "desk orders --day <day> | python3 <skill-folder>/scripts/list-unbaked-orders.py"
    ]
    repo.thrice("draft")
    repo.thrice("approve", "list-unbaked-orders")
    script = "skills/list-unbaked-orders/scripts/list-unbaked-orders.py"
    assert script in repo.git("ls-files")
    orders = '[{"status": "unbaked", "customer": {"nickname": "table 4"}, "flavour": "fig"}]'
    done = subprocess.run([sys.executable, repo.path / script], input=orders, text=True, capture_output=True)
    assert done.stdout == "table 4 fig\n"


def test_one_that_always_holds_a_value_of_its_occasion_is_a_lead():
    (found,) = candidates_of(days(3, lambda s, i: parse_orders(s, i, f", {i + 1}4711")), "script")
    assert found.lead


def test_different_scripts_are_nothing():
    def build(session, index):
        names = [f"{word}{'xyz'[index]}" for word in ("alpha", "bravo", "delta", "gamma", "sigma")]
        session.run("python3 -c '" + "\n".join(f"print({name}, {name}, {name})" for name in names) + "'")

    assert strong_of(days(3, build)) == []
