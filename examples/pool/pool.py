"""A connection pool that logs its steps. With --bug, it serves the newest request first."""

import json
import sys

held: set[str] = set()
waiting: list[str] = []


def log(action: str, *args: str) -> None:
    print(json.dumps({"action": action, "args": args, "state": {"held": sorted(held), "Len(waiting)": len(waiting)}}))


def grant() -> None:
    while waiting and len(held) < 2:
        held.add(waiting.pop(-1 if "--bug" in sys.argv else 0))
        log("Grant")


def ask(worker: str) -> None:
    waiting.append(worker)
    log("Ask", worker)
    grant()


def release(worker: str) -> None:
    held.remove(worker)
    log("Release", worker)
    grant()


for name in ["w1", "w2", "w3", "w4"]:
    ask(name)
while held:
    release(min(held))
