"""Random typed text from a file of rules.

A rule is `TYPE : TEXT`, or `TYPE = TEXT` if it may be used when the depth has run out. Types are written prefix, as
in `fun int set str`. `T` and `U` stand for any type of value, and `K` for a scalar one. In the text, a hole is
a type in backticks. After `|` it lists the variables that are in scope there (`x int, y T`), which the text binds as
`$x`. A hole that starts with `!` is filled at the least depth, which keeps a set small.
"""

import itertools
import random
import re
from dataclasses import dataclass
from pathlib import Path

Type = tuple[str, ...]
Scope = tuple[tuple[str, Type], ...]

ARITIES = {"set": 1, "seq": 1, "bag": 1, "rec": 1, "fun": 2, "pair": 2, "wide": 1}
SCALARS = ["int", "int", "int", "str", "model", "bool"]
VALUES = {*SCALARS, *ARITIES} - {"wide"}
VARIABLES = ("T", "U", "K")


@dataclass(frozen=True)
class Rule:
    """One way to write a value of a type."""

    result: Type
    text: str
    ends: bool


def unify(pattern: Type, wanted: Type) -> dict[str, Type] | None:
    """What the pattern's variables must be for it to be the wanted type."""
    bound: dict[str, Type] = {}
    for word in pattern:
        if word not in VARIABLES:
            if wanted[:1] != (word,):
                return None
            wanted = wanted[1:]
            continue
        if wanted[0] not in VALUES:
            return None
        length = missing = 0
        while missing >= 0:
            missing += ARITIES.get(wanted[length], 0) - 1
            length += 1
        if bound.setdefault(word, wanted[:length]) != wanted[:length] or (word == "K" and length > 1):
            return None
        wanted = wanted[length:]
    return bound


class Grammar:
    """A seeded source of text."""

    def __init__(self, name: str, seed: str) -> None:
        lines = Path(__file__).with_name(name).read_text().splitlines()
        found = (re.fullmatch(r"([\w ]+?) ([:=]) (.*)", line) for line in lines)
        self.rules = [Rule(tuple(rule[1].split()), rule[3], rule[2] == "=") for rule in found if rule]
        self.random = random.Random(seed)
        self.mistakes = 0.0
        """How often a hole gets a value of some other type."""
        self.fresh = itertools.count()
        self.fitting: dict[tuple[Type, bool], list[tuple[Rule, dict[str, Type]]]] = {}

    def any_type(self, depth: int) -> Type:
        """A type with at most that many collections inside each other."""
        if depth == 0 or self.random.random() < 0.5:
            return (self.random.choice(SCALARS),)
        head = self.random.choice(["set", "set", "set", "seq", "seq", "bag", "rec", "fun", "pair"])
        return sum((self.any_type(depth - 1) for _ in range(ARITIES[head])), start=(head,))

    def write(self, wanted: Type, depth: int, scope: Scope = ()) -> str:
        """Text of that type."""
        names = [name for name, kind in scope if kind == wanted]
        if names and self.random.random() < (0.7 if depth <= 0 else 0.2):
            return self.random.choice(names)
        rule, known = self.random.choice(self.choices(wanted, depth <= 0))
        bound, number = dict(known), next(self.fresh)

        def resolve(text: str) -> Type:
            for word in text.split():
                if word in VARIABLES and word not in bound:
                    bound[word] = self.any_type(0 if word == "K" else 1)
            return sum((bound.get(word, (word,)) for word in text.split()), start=())

        def fill(hole: re.Match[str]) -> str:
            kind, _, binders = hole[2].partition("|")
            declared = (binder.strip().split(" ", 1) for binder in binders.split(",") if binder)
            inner = scope + tuple((f"{name}{number}", resolve(text)) for name, text in declared)
            needed = self.any_type(1) if self.random.random() < self.mistakes else resolve(kind)
            return self.write(needed, 0 if hole[1] else depth - self.random.choice([1, 1, 2]), inner)

        return re.sub(r"`(!?)(.*?)`", fill, re.sub(r"\$(\w)", rf"\g<1>{number}", rule.text))

    def choices(self, wanted: Type, ending: bool) -> list[tuple[Rule, dict[str, Type]]]:
        """The rules that give that type."""
        if (wanted, ending) not in self.fitting:
            unified = ((rule, unify(rule.result, wanted)) for rule in self.rules if rule.ends or not ending)
            self.fitting[wanted, ending] = [(rule, bound) for rule, bound in unified if bound is not None]
        return self.fitting[wanted, ending]
