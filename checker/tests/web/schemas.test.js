import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import Ajv from "ajv/dist/2020.js";

import { outcome, root, tlatrace } from "./program.js";

const ajv = new Ajv({ allowUnionTypes: true });
const load = (name) => JSON.parse(readFileSync(`${root}schemas/${name}.schema.json`, "utf8"));

// The published schema allows new keys. This copy does not, so a key that it lacks is noticed.
const closed = load("report");
for (const definition of Object.values(closed.$defs)) definition.additionalProperties = false;
const [isReport, isLine] = [ajv.compile(closed), ajv.compile(load("log"))];

function check(validate, value, expected = true) {
  assert.equal(validate(value), expected, `${JSON.stringify(value).slice(0, 300)}: ${ajv.errorsText(validate.errors)}`);
}

const report = (...args) => JSON.parse(tlatrace(...args, "--format", "json"));

test("reports fit their schema", () => {
  for (const name of ["accepted", "rejected", "mixed", "awkward", "absent"]) check(isReport, report("merge", outcome(name)));
  check(isReport, { version: 1, spec: "A", logs: [{ path: "a", verdict: "fine", events: 1, actions: {} }] }, false);
});

test("the report of a real run fits it too", () => {
  const logs = ["9.1.0", "9.1.1"].map((version) => `fixtures/decaton/${version}.ndjson`);
  const run = report("check", "specs/UpgradeToV9.tla", ...logs, "--config", "fixtures/decaton/UpgradeToV9.cfg");
  assert.deepEqual(run.logs.map((log) => log.verdict), ["rejected", "accepted"]);
  check(isReport, run);
});

test("the recorded logs fit their schema", () => {
  const logs = readdirSync(`${root}fixtures`, { recursive: true }).filter((path) => path.endsWith(".ndjson"));
  assert.notEqual(logs.length, 0);
  for (const path of logs) {
    for (const line of readFileSync(`${root}fixtures/${path}`, "utf8").trim().split("\n")) check(isLine, JSON.parse(line));
  }
});

test("the log's schema tells good lines from bad", () => {
  check(isLine, { constants: { Threads: ["t1"] } });
  check(isLine, { state: { f: { "#map": [[1, { "#set": [] }]] } }, ts: 1.5 });
  const bad = [{}, { state: {} }, { args: [1], state: { x: 1 } }, { action: 3 }, { state: { x: { "#set": 1 } } }];
  for (const line of bad) check(isLine, line, false);
});
