"""The command line of a comparison, and the two programs that it runs."""

import argparse
import json
import os
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

JAVA = ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xss64m", "-Xmx2g"]


def case(variable: str, arms: dict[int, str]) -> str:
    """The arm for a variable's value. A tree of IFs finds it in fewer steps than a CASE."""
    items = sorted(arms.items())
    if len(items) == 1:
        return f"({items[0][1]})"
    half = len(items) // 2
    low, high = case(variable, dict(items[:half])), case(variable, dict(items[half:]))
    return f"(IF {variable} < {items[half][0]} THEN {low}\n  ELSE {high})"


class Comparison:
    """A folder of generated modules. TLC's answers stay there, so that a second run costs only tlatrace's time."""

    def __init__(self, description: str | None, count: int) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("folder", type=Path, help="where to write the modules and the answers")
        parser.add_argument("--bin", type=Path, default=Path("target/release/tlatrace"))
        parser.add_argument("--count", type=int, default=count)
        parser.add_argument("--seed", default="1")
        options = parser.parse_args()
        if "TLA2TOOLS_JAR" not in os.environ:
            parser.error("set TLA2TOOLS_JAR to a class path with TLC and the CommunityModules")
        self.class_path = os.environ["TLA2TOOLS_JAR"]
        self.folder: Path = options.folder
        self.binary: Path = options.bin.resolve()
        self.count: int = options.count
        self.seed: str = options.seed
        self.tally: Counter[str] = Counter()
        self.examples: list[str] = []
        self.folder.mkdir(parents=True, exist_ok=True)

    def write_module(self, name: str, lines: list[str], config: str) -> None:
        """Writes a module and its cfg, and drops TLC's answer if that was for another text."""
        for suffix, text in ((".tla", "\n".join([f"---- MODULE {name} ----", *lines, "===="])), (".cfg", config)):
            path = self.folder / (name + suffix)
            if not path.exists() or path.read_text() != text:
                self.answer_file(name).unlink(missing_ok=True)
                path.write_text(text)

    def answer_file(self, name: str) -> Path:
        return self.folder / f"{name}.tlc"

    def java(self, *arguments: str) -> str:
        command = [*JAVA, "-cp", self.class_path, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"TLC failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    def drive(self, mode: str, names: list[str]) -> list[list[str]]:
        """The lines that Driver.java gives for each module, from one JVM."""
        if missing := [name for name in names if not self.answer_file(name).exists()]:
            self.java(str(Path(__file__).resolve().with_name("Driver.java")), mode, *missing)
        return [self.answer_file(name).read_text().splitlines() for name in names]

    def model_check(self, name: str) -> str:
        """What TLC prints for a model."""
        if not self.answer_file(name).exists():
            flags = ["-deadlock", "-noGenerateSpecTE", "-cleanup", "-fpmem", "0.05"]
            self.answer_file(name).write_text(self.java("tlc2.TLC", *flags, name))
        return self.answer_file(name).read_text()

    def check(self, name: str, logs: list[list[dict[str, object]]], *flags: str) -> list[dict[str, Any]]:
        """The report of `tlatrace check` on each log."""
        lines = (json.dumps({"log": index, **event}) for index, log in enumerate(logs) for event in log)
        (self.folder / f"{name}.ndjson").write_text("\n".join(lines) + "\n")
        command = [str(self.binary), "check", f"{name}.tla", f"{name}.ndjson", "--split-by=/log", "--format=json"]
        done = subprocess.run([*command, *flags], cwd=self.folder, capture_output=True, text=True, check=False)
        reports: list[dict[str, Any]] = json.loads(done.stdout or "{}").get("logs", [])
        if len(reports) != len(logs):
            raise SystemExit(f"tlatrace failed on {name}:\n{done.stdout[:2000]}{done.stderr[:2000]}")
        return reports

    def record(self, outcome: str, example: str | None = None) -> None:
        """Counts an outcome. One that starts with `DIFFERENT` fails the run."""
        self.tally[outcome] += 1
        if example:
            self.examples.append(f"{outcome}\t{example}\n")

    def finish(self) -> int:
        """Prints the counts, writes the examples to differences.tsv, and gives the exit status."""
        (self.folder / "differences.tsv").write_text("".join(sorted(self.examples, key=len)))
        for outcome, count in self.tally.most_common():
            print(f"{count:8}  {outcome}")
        return int(any(outcome.startswith("DIFFERENT") for outcome in self.tally))
