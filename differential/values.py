"""TLA+ values as TLC prints them, read into a form in which equal values are equal."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Word:
    """A boolean or a model value. Python's own booleans would equal 0 and 1."""

    text: str


@dataclass(frozen=True)
class Function:
    """Any function: tuples and records too."""

    entries: frozenset[tuple["Value", "Value"]]


Value = int | str | Word | Function | frozenset["Value"]


class Reader:
    """A cursor in a printed value."""

    def __init__(self, text: str) -> None:
        self.tokens: list[str] = re.findall(r'"(?:\\.|[^"])*"|-?\w+|<<|>>|\|->|:>|@@|\.\.|\S', text)[::-1]

    def take(self, token: str) -> bool:
        found = self.tokens[-1:] == [token]
        if found:
            self.tokens.pop()
        return found

    def items(self, item: Callable[[], Item], between: str, end: str) -> list[Item]:
        items: list[Item] = []
        while not self.take(end):
            if items and not self.take(between):
                raise ValueError(f"expected {between}")
            items.append(item())
        return items

    def entry(self, arrow: str) -> tuple[Value, Value]:
        key = self.tokens.pop() if arrow == "|->" else self.value()
        if not self.take(arrow):
            raise ValueError(f"expected {arrow}")
        return key, self.value()

    def value(self) -> Value:
        match token := self.tokens.pop():
            case "{":
                return frozenset(self.items(self.value, ",", "}"))
            case "<<":
                return Function(frozenset(enumerate(self.items(self.value, ",", ">>"), 1)))
            case "[":
                return Function(frozenset(self.items(lambda: self.entry("|->"), ",", "]")))
            case "(":
                return Function(frozenset(self.items(lambda: self.entry(":>"), "@@", ")")))
            case _ if token[0] == '"':
                return str(json.loads(token))
            case _ if token[0].isalpha():
                return Word(token)
        return frozenset(range(int(token), int(self.tokens.pop()) + 1)) if self.take("..") else int(token)


def read(text: str) -> Value | None:
    """The value, or None for one that is printed as a formula, such as `SUBSET Nat`."""
    reader = Reader(text)
    try:
        value = reader.value()
    except ValueError:
        return None
    return None if reader.tokens else value


def as_tla(value: Value) -> str:
    """An expression for the value."""
    match value:
        case Word(text):
            return text
        case Function(entries) if entries:
            return "(" + " @@ ".join(sorted(f"{as_tla(key)} :> {as_tla(item)}" for key, item in entries)) + ")"
        case Function():
            return "<<>>"
        case frozenset():
            return "{" + ", ".join(sorted(map(as_tla, value))) + "}"
    return json.dumps(value)


def as_json(value: Value) -> object:
    """The value as a program would log it."""
    match value:
        case Word(text):
            return {"TRUE": True, "FALSE": False}.get(text, text)
        case Function(entries):
            table = dict(entries)
            if set(table) == set(range(1, len(table) + 1)):
                return [as_json(table[index + 1]) for index in range(len(table))]
            return {str(as_json(key)): as_json(table[key]) for key in sorted(table, key=as_tla)}
        case frozenset():
            return [as_json(member) for member in sorted(value, key=as_tla, reverse=True)]
    return value
