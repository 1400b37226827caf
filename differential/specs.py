"""Checks logs of generated specs with `tlatrace check`, and with TLC through a wrapper, and compares the verdicts.

TLC also makes the good logs, by walking each spec at random. One module holds many specs, told apart by a number.
"""

import random
import re
import sys
from dataclasses import dataclass, field, replace

import values
from grammar import Grammar
from tools import Comparison, case
from values import Function, Value, Word

BATCH = 500
LOGS_PER_SPEC = 3
HEADER = [
    "EXTENDS Integers, Sequences, FiniteSets, TLC",
    "CONSTANTS p1, p2",
    "VARIABLES n, mode, s, f, r, q",
    "vars == <<n, mode, s, f, r, q>>",
    "Procs == {p1, p2}",
]
CONFIG = "CONSTANTS p1 = p1 p2 = p2 INIT Init NEXT Next"
PROCS: list[Value] = [Word("p1"), Word("p2")]
NUMBERS: list[Value] = [0, 1, 2, 3]
# What a log may observe: each key is also a TLA+ expression, and has values of one type.
KEYS = ["n", "mode", "s", "f", "r", "q", "f[p1]", "f[p2]", "r.a", "r.b", "Len(q)", "Cardinality(s)"]
# Each action's parameters, with their types.
ACTIONS = {"A": {"i": "int"}, "B": {"p": "proc", "j": "int"}, "C": {}}


@dataclass(frozen=True)
class Event:
    """A line of a log."""

    action: str | None
    args: dict[str, Value] = field(default_factory=dict)
    state: dict[str, Value] = field(default_factory=dict)

    def as_json(self) -> dict[str, object]:
        args = {name: values.as_json(value) for name, value in self.args.items()}
        whole = len(args) == len(ACTIONS.get(self.action or "", {}))
        state = {key: values.as_json(value) for key, value in self.state.items()}
        parts = {"action": self.action, "args": list(args.values()) if whole else args, "state": state}
        return {key: part for key, part in parts.items() if part}

    def as_tla(self) -> str:
        """What it says of the state after it, in which `taken` is the step just taken."""
        facts = [f'taken.action = "{self.action}"'] if self.action else []
        facts += [f"taken.{name} = {values.as_tla(value)}" for name, value in self.args.items()]
        return r" /\ ".join(facts + [f"{key} = {values.as_tla(value)}" for key, value in self.state.items()])


class Spec:
    """A spec whose definitions end in its number."""

    def __init__(self, number: int, grammar: Grammar) -> None:
        self.number = number
        self.hides = grammar.random.random() < 0.25
        """Whether its logs leave out the action C."""
        self.logs: list[list[Event]] = []
        self.routes: list[tuple[str, str]] = []
        """Each disjunct of Next, and the record that a wrapper notes it by."""
        self.definitions = [
            rf'Init{number} == n \in 0..1 /\ mode = "on" /\ s = {{1}} /\ f = [p \in Procs |-> 0] /\ q = <<>>'
            r" /\ r = [a |-> 2, b |-> p1]",
            f"Inv{number} == " + r" \/ ".join(grammar.write(("bool",), 2) for _ in range(3)),
        ]
        for action, parameters in ACTIONS.items():
            scope = tuple((name, (kind,)) for name, kind in parameters.items())
            call = f"{action}{number}" + (f"({', '.join(parameters)})" if parameters else "")
            self.definitions.append(f"{call} == {grammar.write(('action',), 3, scope)}")
            bounds = "".join(rf"\E {name} \in {grammar.write(('set', *kind), 1)} : " for name, kind in scope)
            noted = ", ".join([f'action |-> "{action}"', *(f"{name} |-> {name}" for name in parameters)])
            self.routes.append((rf"{grammar.write(('guard',), 1)} /\ {bounds}{call}", f"[{noted}]"))

    def alone(self) -> list[str]:
        """The module that tlatrace checks."""
        steps = r" \/ ".join(f"({route})" for route, _ in self.routes)
        lines = [*self.definitions, f"Next == {steps}"]
        return HEADER + [re.sub(rf"\b(Init|Inv|[ABC]){self.number}\b", r"\1", line) for line in lines]

    def noting(self) -> list[str]:
        """Its definitions for a wrapper."""
        steps = r" \/ ".join(rf"({route} /\ taken' = {noted})" for route, noted in self.routes)
        return [*self.definitions, f"Step{self.number} == {steps}"]


def together(specs: list[Spec]) -> list[str]:
    """A module's start, with the specs' `Start`, `Step` and `Inv` chosen by the variable `spec`."""
    lines = [*HEADER, "VARIABLES spec, taken", *(line for spec in specs for line in spec.noting())]
    for name, prefix in (("Start", "Init"), ("Step", "Step"), ("Inv", "Inv")):
        lines.append(f"{name} == " + case("spec", {spec.number: f"{prefix}{spec.number}" for spec in specs}))
    return lines


def walker(specs: list[Spec]) -> list[str]:
    return [
        *together(specs),
        rf'Init == spec \in {specs[0].number}..{specs[-1].number} /\ taken = [action |-> "Init"] /\ Start',
        r"Next == Step /\ UNCHANGED spec",
        f"Shown == <<spec, taken, <<{', '.join(KEYS)}>>>>",
    ]


def wrapper(specs: list[Spec]) -> list[str]:
    """Prints how many events of each log each state has matched, and whether the invariant has held on the way."""
    lines = together(specs)
    for spec in specs:
        logs = (case("line", dict(enumerate(map(Event.as_tla, log), 1))) for log in spec.logs)
        lines.append(f"Seen{spec.number} == " + case("log", dict(enumerate(logs))))
    lines.insert(len(HEADER), "VARIABLES log, line, kept")
    lengths = {spec.number: f"<<{', '.join(str(len(log)) for log in spec.logs)}>>" for spec in specs}
    opened = {f"<<{s.number}, {index}>>" for s in specs for index, log in enumerate(s.logs) if log[0].action == "Init"}
    return [
        *lines,
        "Seen == " + case("spec", {spec.number: f"Seen{spec.number}" for spec in specs}),
        f"Length == ({case('spec', lengths)})[log + 1]",
        f"Opened == {{{', '.join(sorted(opened))}}}",
        f"Hiding == {{{', '.join(str(spec.number) for spec in specs if spec.hides)}}}",
        rf"Init == /\ spec \in {specs[0].number}..{specs[-1].number} /\ log \in 0..{LOGS_PER_SPEC - 1}",
        r'        /\ taken = [action |-> "Init"] /\ Start /\ kept = Inv',
        r"        /\ line = (IF <<spec, log>> \in Opened THEN 1 ELSE 0) /\ (line = 1 => Seen)",
        r"Next == /\ line < Length /\ UNCHANGED <<spec, log>>",
        r"""        /\ Step \/ (UNCHANGED vars /\ taken' = [action |-> "Stuttering"])""",
        r"        /\ \/ line' = line + 1 /\ Seen'",
        r"""           \/ line' = line /\ spec \in Hiding /\ taken'.action = "C" """,
        r"        /\ kept' = (kept /\ Inv')",
        "View == <<vars, spec, log, line, kept>>",
        'Tell == PrintT(<<"reached", spec, log, line, kept>>)',
    ]


def table(value: Value | None) -> dict[Value, Value]:
    assert isinstance(value, Function), value
    return dict(value.entries)


def sequence(value: Value | None) -> list[Value]:
    items = table(value)
    return [items[index + 1] for index in range(len(items))]


def event_of(shown: Value) -> Event:
    """The event that tells everything about a step."""
    _, taken, observed = sequence(shown)
    action = str(table(taken)["action"])
    args = {name: table(taken)[name] for name in ACTIONS.get(action, {})}
    return Event(action, args, dict(zip(KEYS, sequence(observed), strict=True)))


def good_log(walk: list[Event], hides: bool, chance: random.Random) -> list[Event]:
    """What a program might log of a walk: some of each event, and at times an event that only observes."""
    log, detail = [], chance.choice([0.05, 0.2, 0.5])
    for event in walk:
        state = {key: value for key, value in event.state.items() if chance.random() < detail}
        args = {name: value for name, value in event.args.items() if chance.random() < 0.7}
        if (event.action == "Init" and len(walk) > 1 and chance.random() < 0.5) or (hides and event.action == "C"):
            continue
        unnamed = state and event.action != "Init" and chance.random() < 0.2
        log.append(Event(None, {}, state) if unnamed else Event(event.action, args, state))
        if chance.random() < 0.1:
            log.append(Event("Stuttering", {}, {"n": event.state["n"]}))
    return log or walk[:1]


def damaged(log: list[Event], others: list[Event], chance: random.Random) -> list[Event]:
    """The log with an event dropped, repeated or swapped, or with a value or an action changed."""
    first = int(log[0].action == "Init")
    index, key = chance.randrange(len(log)), chance.choice(KEYS)
    event, before, after = log[index], log[:index], log[index + 1 :]
    changes = [[replace(event, state={**event.state, key: chance.choice(others).state[key]}), *after]]
    if index >= first:
        args = {name: chance.choice(PROCS if name == "p" else NUMBERS) for name in event.args}
        changes += [[event, event, *after], [*after[:1], event, *after[1:]], [replace(event, args=args), *after]]
        changes += [[Event(chance.choice(list(ACTIONS)), {}, event.state), *after], after if before else [event]]
    return before + chance.choice(changes)


def verdicts(printed: str, specs: list[Spec]) -> dict[tuple[int, int], tuple[str, int]]:
    """Each log's verdict and number of events matched, by what the wrapper printed."""
    reached = set(re.findall(r'<<"reached", (\d+), (\d+), (\d+), (\w+)>>', printed))
    found = {}
    for spec in specs:
        for index, log in enumerate(spec.logs):
            lines = range(1, len(log) + 1)
            matched = sum((str(spec.number), str(index), str(line), "TRUE") in reached for line in lines)
            breaks = (str(spec.number), str(index), str(matched + 1), "FALSE") in reached
            verdict = "accepted" if matched == len(log) else "violated" if breaks else "rejected"
            found[spec.number, index] = verdict, matched
    return found


def main() -> int:
    comparison = Comparison(__doc__, 2000)
    grammar = Grammar("specs.rules", comparison.seed)
    specs, chance = [Spec(number, grammar) for number in range(comparison.count)], grammar.random
    batches = {start // BATCH: specs[start : start + BATCH] for start in range(0, len(specs), BATCH)}
    for number, batch in batches.items():
        comparison.write_module(f"Walk{number}", walker(batch), CONFIG)
    walks: dict[Value, list[list[Event]]] = {}
    for lines in comparison.drive("walk", [f"Walk{number}" for number in batches]):
        for walk in (sequence(values.read(line)) for line in lines):
            walks.setdefault(sequence(walk[0])[0], []).append([event_of(shown) for shown in walk])
    seen = [event for found in walks.values() for walk in found for event in walk]
    for number, batch in batches.items():
        for spec in batch:
            for faults in range(LOGS_PER_SPEC):
                log = good_log(chance.choice(walks[spec.number]), spec.hides, chance)
                for _ in range(faults * faults):
                    log = damaged(log, seen, chance)
                spec.logs.append(log)
        comparison.write_module(f"Wrapper{number}", wrapper(batch), f"{CONFIG} VIEW View INVARIANT Tell")
        expected = verdicts(comparison.model_check(f"Wrapper{number}"), batch)
        for spec in batch:
            name, flags = f"Spec{spec.number}", ["--hidden=C"] if spec.hides else []
            comparison.write_module(name, spec.alone(), f"{CONFIG} INVARIANT Inv")
            reports = comparison.check(name, [[event.as_json() for event in log] for log in spec.logs], *flags)
            for index, report in enumerate(reports):
                theirs, ours = expected[spec.number, index], (report["verdict"], report["events"])
                if theirs == ours:
                    comparison.record(f"the same: {theirs[0]}")
                else:
                    comparison.record("DIFFERENT", f"{name} {flags} log {index}\t{theirs}\t{ours}")
    return comparison.finish()


if __name__ == "__main__":
    sys.exit(main())
