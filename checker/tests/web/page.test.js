import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";

import { chromium } from "playwright-core";

import { outcome, tlatrace } from "./program.js";

const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
const executablePath = process.env.CHROMIUM ?? ["chromium", "google-chrome"].flatMap(onPath).find(existsSync);

let browser;
before(async () => (browser = await chromium.launch({ executablePath })));
after(() => browser.close());

/** Runs `inspect` on the page of a sample outcome, which must raise no error and make no request. */
async function check(name, inspect) {
  const page = await browser.newPage({ offline: true });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => faults.push(request.url()));
  await page.setContent(tlatrace("merge", outcome(name), "--format", "html"));
  await inspect(page, (selector) => page.locator(selector).allTextContents());
  assert.deepEqual(faults, []);
}

test("the failure is beside the spec, above a lane for each process and the coverage", () =>
  check("rejected", async (page, texts) => {
    assert.deepEqual(await texts("mark"), ['"Lock"', "locks[p] = NoThread"]);
    const [log, spec] = await Promise.all([0, 1].map((index) => page.locator("figure").nth(index).boundingBox()));
    assert.ok(log.y === spec.y && log.x < spec.x);
    assert.deepEqual(await texts(".lanes .name"), ["event", "t1", "t2", "t3"]);
    assert.deepEqual(await texts(".coverage tr"), ["Lock21", "Steal0never taken", "Unlock20"]);
  }));

test("the stepper shows each state as a difference", () =>
  check("rejected", async (page, texts) => {
    assert.deepEqual(await texts(".current .alert"), ["event 42 is not a step of Locks"]);
    await page.getByText("Previous").click();
    assert.deepEqual(await texts(".current del, .current ins"), ["− t3", "+ NoThread", "− p2"]);
    assert.deepEqual(await texts("details del, details ins"), ["− NoThread", "+ t2", "+ p3"]);
    await page.locator(".lanes button").first().click();
    assert.deepEqual(await texts(".current ins"), ["+ t1", "+ p1"]);
    assert.ok(await page.getByText("Previous").isDisabled());
  }));

test("each log can be opened, and failures come first", () =>
  check("mixed", async (page, texts) => {
    assert.deepEqual(await texts("nav .verdict"), ["rejected", "violated", "inconclusive", "error", "accepted"]);
    for (const entry of await page.locator("nav button").all()) await entry.click();
    assert.match((await texts("main"))[0], /good\.ndjson.*never observed/s);
  }));

test("text from a log stays text", () =>
  check("awkward", async (page, texts) => {
    assert.equal(await page.locator("img").count(), 0);
    assert.match((await texts(".hint"))[0], /<\/script><img src=x/);
  }));

test("an error has a page too", () =>
  check("absent", async (_, texts) => assert.match((await texts("h2"))[0], /cannot read/)));
