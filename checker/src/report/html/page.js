// Builds the report from its data. Text only ever becomes a text node.

/**
 * @typedef {{title: string, lines: string[]}} Section
 * @typedef {{title: string, line: number, pieces: [string, boolean][], labels: string[]}} Snippet
 * @typedef {[path: string, before: string | null, after: string | null]} Change
 * @typedef {{event: number, place: string, process: string | null, action: string, text: string,
 *   changes: Change[], more: number, failure?: string}} Step
 * @typedef {{log: Snippet[], spec: Snippet[], details: Section[], hints: string[]}} Failure
 * @typedef {{path: string, verdict: string, events: number, message: string, failure: Failure | null,
 *   caveats: Section[], state: [string, string][], steps: Step[]}} Log
 * @typedef {{title: string, tally: string, alert?: string | null, logs: Log[], coverage: [string, number][]}} Run
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {HTMLElement[]} elements @param {number} current */
function markCurrent(elements, current) {
  elements.forEach((element, index) => element.setAttribute("aria-current", String(index === current)));
}

/** @param {Log} log */
function badge(log) {
  return make("span", `verdict ${log.verdict}`, log.verdict);
}

/** @param {Section[]} sections */
function facts(sections) {
  const row = (/** @type {Section} */ { title, lines }) =>
    make("tr", "", make("th", "", title), make("td", "", lines.join("\n")));
  return make("table", "", ...sections.map(row));
}

/** @param {Snippet} snippet */
function figure(snippet) {
  let row = make("pre", "");
  const rows = [row];
  for (const [text, marked] of snippet.pieces) {
    text.split("\n").forEach((part, index) => {
      if (index > 0) rows.push((row = make("pre", "")));
      row.append(marked ? make("mark", "", part) : part);
    });
  }
  const numbered = rows.map((code, index) => make("div", "row", make("span", "faint", `${snippet.line + index}`), code));
  const labels = snippet.labels.map((label) => make("p", "", label));
  return make("figure", "", make("figcaption", "", snippet.title), make("div", "", ...numbered), ...labels);
}

/** The verdict, with the log beside the spec. @param {Log} log */
function verdict(log) {
  const section = make("section", "", make("h2", "", badge(log), `${log.path}: ${log.message}`));
  const { failure } = log;
  if (failure) {
    const sides = [failure.log, failure.spec].filter((side) => side.length > 0);
    section.append(make("div", "sides", ...sides.map((side) => make("div", "", ...side.map(figure)))));
    section.append(...failure.hints.map((hint) => make("p", "hint", hint)));
  }
  section.append(facts([...(failure?.details ?? []), ...log.caveats]));
  return section;
}

/** @param {Change[]} changes */
function difference(changes) {
  const row = (/** @type {Change} */ [path, before, after]) => {
    const removed = before === null ? "" : make("del", "", `− ${before}`);
    const added = after === null ? "" : make("ins", "", `+ ${after}`);
    return make("tr", "", make("td", "", path), make("td", "", removed), make("td", "", added));
  };
  return make("table", "", ...changes.map(row));
}

/** The net change of several steps. A set's members come and go one by one, so each is kept apart. @param {Step[]} steps */
function netChanges(steps) {
  /** @type {Change[]} */
  const net = [];
  for (const [path, before, after] of steps.flatMap((step) => step.changes)) {
    const earlier = before === null ? undefined : net.find((change) => change[0] === path && change[2] === before);
    if (earlier) earlier[2] = after;
    else net.push([path, before, after]);
  }
  return net.filter(([, before, after]) => before !== after);
}

/** @param {Step} step */
function describe(step) {
  const parts = [
    make("div", "", make("b", "", `Event ${step.event}: ${step.action} `), make("span", "faint", step.place)),
    make("pre", "record", step.text),
    difference(step.changes),
  ];
  if (step.more > 0) parts.push(make("p", "faint", `and ${step.more} more changes`));
  if (step.failure) parts.push(make("p", "alert", step.failure));
  else if (step.changes.length === 0) parts.push(make("p", "faint", "No variable changed."));
  return parts;
}

/** A grid with a row for each process and a column for each step. @param {Step[]} steps */
function lanes(steps) {
  const lane = (/** @type {Step} */ step) => step.process ?? "events";
  const names = [...new Set(steps.map(lane))].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const grid = make("div", "lanes");
  /** @param {HTMLElement} element @param {number} row @param {string} columns */
  const put = (element, row, columns) => {
    element.style.gridRow = `${row + 2}`;
    element.style.gridColumn = columns;
    grid.append(element);
  };
  put(make("div", "name faint", "event"), -1, "1");
  names.forEach((name, row) => {
    put(make("div", "name", name), row, "1");
    put(make("div", "track"), row, `2 / span ${steps.length}`);
  });
  const buttons = steps.map((step, index) => {
    const button = make("button", step.failure ? "failed" : "", step.action.split("(")[0] || "?");
    button.title = step.action;
    put(make("div", "faint", `${step.event}`), -1, `${index + 2}`);
    put(button, names.indexOf(lane(step)), `${index + 2}`);
    return button;
  });
  return { timeline: make("div", "timeline", grid), buttons };
}

/** Adds the timeline and the stepper, showing the last step. @param {HTMLElement} parent @param {Log} log */
function addStepper(parent, log) {
  const { steps } = log;
  const { timeline, buttons } = lanes(steps);
  const [back, forward] = [make("button", "", "← Previous"), make("button", "", "Next →")];
  const slider = Object.assign(make("input", ""), { type: "range", max: `${steps.length - 1}`, ariaLabel: "Event" });
  const [current, net] = [make("div", "current"), make("div", "")];
  const start = facts(log.state.map(([title, value]) => ({ title, lines: [value] })));
  const state = make("details", "", make("summary", "", `The state before event ${steps[0].event}, and the change since`), start, net);

  const show = (/** @type {number} */ wanted) => {
    const index = Math.max(0, Math.min(steps.length - 1, wanted));
    slider.value = `${index}`;
    back.disabled = index === 0;
    forward.disabled = index === steps.length - 1;
    markCurrent(buttons, index);
    current.replaceChildren(...describe(steps[index]));
    net.replaceChildren(difference(netChanges(steps.slice(0, index + 1))));
    const [button, frame] = [buttons[index].getBoundingClientRect(), timeline.getBoundingClientRect()];
    timeline.scrollBy(button.left - frame.left - frame.width / 2, button.top - frame.top - frame.height / 2);
  };
  buttons.forEach((button, index) => (button.onclick = () => show(index)));
  back.onclick = () => show(slider.valueAsNumber - 1);
  forward.onclick = () => show(slider.valueAsNumber + 1);
  slider.oninput = () => show(slider.valueAsNumber);

  const heading = make("h2", "", `Events ${steps[0].event} to ${steps[steps.length - 1].event}`);
  parent.append(make("section", "", heading, timeline, make("div", "controls", back, slider, forward), current, state));
  show(steps.length - 1);
}

/** @param {[string, number][]} actions */
function coverage(actions) {
  const most = actions.reduce((most, [, steps]) => Math.max(most, steps), 1);
  const rows = actions.map(([action, steps]) => {
    const bar = steps > 0 ? make("div", "bar") : make("span", "alert", "never taken");
    if (steps > 0) bar.style.width = `${(100 * steps) / most}%`;
    return make("tr", "", make("td", "", action), make("td", "", steps.toLocaleString("en")), make("td", "", bar));
  });
  const taken = actions.filter(([, steps]) => steps > 0).length;
  return make("section", "", make("h2", "", `Coverage: ${taken} of ${actions.length} actions`), make("table", "coverage", ...rows));
}

/** @param {Run} run */
function build(run) {
  document.title = `${run.title}: ${run.tally}`;
  const header = make("header", "", make("h1", "", run.title), make("span", "faint", run.tally));
  if (run.alert) header.append(make("p", "alert", run.alert));
  const [list, main] = [make("nav", ""), make("main", "")];
  const entries = run.logs.map((log, index) => {
    const entry = make("button", "", badge(log), `${log.path} `, make("span", "faint", log.message));
    entry.onclick = () => open(index);
    list.append(entry);
    return entry;
  });
  /** @param {number} index */
  function open(index) {
    const log = run.logs[index];
    markCurrent(entries, index);
    main.replaceChildren(verdict(log));
    if (log.steps.length > 0) addStepper(main, log);
  }
  document.body.append(header, run.logs.length > 1 ? list : "", main, run.coverage.length > 0 ? coverage(run.coverage) : "");
  if (run.logs.length > 0) open(0);
}

build(JSON.parse(document.getElementById("data")?.textContent ?? ""));
