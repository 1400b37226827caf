"""Evaluates generated constant expressions with TLC and with tlatrace, and compares values and errors."""

import itertools
import json
import re
import sys

import values
from grammar import Grammar
from tools import Comparison, case

BATCH = 2000
HEADER = [
    "EXTENDS Integers, Sequences, FiniteSets, Bags, TLC, SequencesExt, FiniteSetsExt, Functions, BagsExt, Bitwise",
    "CONSTANTS m1, m2, m3",
    # Strings sort by first appearance, and TLC remembers that from one module to the next.
    "Strings == [a |-> 0, b |-> 0, c |-> 0]",
]
CONFIG = "CONSTANTS m1 = m1 m2 = m2 m3 = m3"
# One expression in this many may put a value where its type does not belong.
CARELESS = 6
# Where only TLC fails, and docs/language.md says so: a pattern for the expression, a tab and TLC's error.
LENIENCIES = {
    "values of mixed kinds": r"\t.*(Attempted to (compare|check equality|check if the)|non integral index)",
    "a fault of TLC's": r"\t.*(argument of IsInjective|to tlc2.value.impl.OpValue|(error: |!)-1$)",
    "the untouched part of a bag": r"\t.*(should be a bag|Bags.BagDiff)",
    "a part that is not needed": r"\t.*S : P\(x\)} when P was|\\E x\d+ \\in .*, y\d+ \\in .*\t",
}
WRONG_TYPE = "expected a|needs a function|needs an integer|cannot compare"


def generate(seed: str, count: int) -> list[str]:
    """Distinct expressions."""
    grammar = Grammar("expressions.rules", seed)
    found: dict[str, None] = {}
    while len(found) < count:
        grammar.fresh = itertools.count()
        grammar.mistakes = 0.15 if len(found) % CARELESS == 0 else 0
        wanted = ("bool",) if len(found) % 5 == 0 else grammar.any_type(2)
        text = grammar.write(wanted, grammar.random.choice([1, 2, 2, 3]))
        if len(text) <= 160:
            found[text] = None
    return list(found)


def evaluate(comparison: Comparison, name: str, batch: list[str]) -> list[str]:
    """Our answers, written as the driver writes TLC's. Each is a log's error, so that none stops the others."""
    lines = [
        *HEADER,
        "VARIABLE unused",
        "Chosen(index) == " + case("index", dict(enumerate(batch))),
        "Show(index) == unused' = Assert(FALSE, ToString(TLCEval(Chosen(index))))",
        "Init == unused = 0",
        r"Next == \E index \in Nat : Show(index)",
    ]
    comparison.write_module(name, lines, CONFIG)
    reports = comparison.check(name, [[{"action": "Show", "args": [index]}] for index in range(len(batch))])
    messages = (report["failure"]["message"] for report in reports)
    shown = ((re.search(r'assertion failed: (".*")$', message), message) for message in messages)
    return [json.loads(value[1]) if value else f"!{message}" for value, message in shown]


def outcome(text: str, careless: bool, theirs: str, ours: str) -> str:
    """How two answers compare."""
    match theirs.startswith("!"), ours.startswith("!"):
        case True, True:
            return "the same: an error"
        case False, True if "<expression line" in theirs or (careless and re.search(WRONG_TYPE, ours)):
            return "only tlatrace fails: a faulty part that TLC does not examine"
        case False, True:
            return "DIFFERENT: only tlatrace fails"
        case True, False:
            known = (kind for kind, pattern in LENIENCIES.items() if re.search(pattern, f"{text}\t{theirs}"))
            return next((f"only TLC fails: {kind}" for kind in known), "DIFFERENT: only TLC fails")
    value = values.read(theirs)
    same = theirs == ours or (value is not None and value == values.read(ours))
    if not same and re.search(r"(Fold|Sum|Product)Set\(.*UNION|Quantify\(.*UNION", text):
        return "another value: TLC's folds repeat a member that two parts of a UNION have"
    if not same and careless and "(-)" in text:
        return "another value: the untouched part of a bag"
    return "the same: a value" if same else "DIFFERENT: another value"


def main() -> int:
    comparison = Comparison(__doc__, 100_000)
    texts = generate(comparison.seed, comparison.count)
    batches = {f"Batch{start // BATCH}": texts[start : start + BATCH] for start in range(0, len(texts), BATCH)}
    for name, batch in batches.items():
        comparison.write_module(name, HEADER + [f"ASSUME {text}" for text in batch], CONFIG)
    carelessness = itertools.cycle([True] + [False] * (CARELESS - 1))
    for (name, batch), answers in zip(batches.items(), comparison.drive("evaluate", list(batches)), strict=True):
        for text, theirs, ours in zip(batch, answers, evaluate(comparison, f"Our{name}", batch), strict=True):
            found = outcome(text, next(carelessness), theirs, ours)
            comparison.record(found, None if found.startswith("the same") else f"{text}\t{theirs}\t{ours}")
    return comparison.finish()


if __name__ == "__main__":
    sys.exit(main())
