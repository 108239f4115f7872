// Draws the page from the embedded report. Text from the report only ever becomes text nodes.

/** @type {LintReport} */
const report = JSON.parse(find("#data", HTMLElement).textContent ?? "");

function start() {
  document.title = `planelint: ${report.verdict}`;
  find("#verdict", HTMLElement).textContent = report.verdict;
  for (const line of report.problems) find("#problems", HTMLElement).append(element("li", "", line));
  for (const line of report.read) find("#read", HTMLElement).append(element("li", "", line));
  find("#unexplained-section", HTMLElement).hidden = report.unexplained.length === 0;
  appendInPages(find("#unexplained", HTMLElement), report.unexplained, 10, "messages", ({ template, count, evidence }) =>
    disclosure("finding", [`${count.toLocaleString("en")} × `, element("code", "", template)], () => drawEvidence(evidence)),
  );
  drawFilters();
  draw();
  find("main", HTMLElement).hidden = false;
  find("main", HTMLElement).addEventListener("input", draw);
  find("main", HTMLElement).addEventListener("keydown", moveBetweenRows);
}

function drawFilters() {
  for (const severity of ["error", "warning", "note"]) {
    const count = report.findings.filter((finding) => finding.severity === severity).length;
    const box = Object.assign(element("input"), { type: "checkbox", name: severity, checked: true, disabled: count === 0 });
    const label = element("label", severity, box, " ", element("span", "severity", severity), ` ${count.toLocaleString("en")}`);
    find("#severities", HTMLElement).append(label);
  }
  const rules = Map.groupBy(report.findings.flatMap((finding) => finding.tracks), (track) => track.rule);
  for (const rule of [...rules.keys()].sort()) {
    find("#rule", HTMLSelectElement).append(new Option(`${rule} (${rules.get(rule)?.length})`, rule));
  }
  find("#filters", HTMLElement).addEventListener("submit", (event) => event.preventDefault());
}

/** Draws whatever depends on the filters. */
function draw() {
  const severities = [...document.querySelectorAll("#severities :checked")].map((box) => box.getAttribute("name"));
  const rule = find("#rule", HTMLSelectElement).value;
  const search = find("#search", HTMLInputElement).value.trim().toLowerCase();
  const findings = report.findings.filter(
    (finding) =>
      severities.includes(finding.severity) &&
      (!rule || finding.tracks.some((track) => track.rule === rule)) &&
      (!search || `${finding.rule} ${finding.message} ${finding.evidence[0]?.place}`.toLowerCase().includes(search)),
  );
  const [shown, all] = [findings, report.findings].map((list) => list.length.toLocaleString("en"));
  find("#shown", HTMLElement).textContent = `${shown} of ${all} shown`;

  const groups = charts(report.sources, findings);
  const zoomed = find("#zoom", HTMLInputElement).checked;
  find("#timeline-section", HTMLElement).hidden = groups.length === 0;
  find("#timeline", HTMLElement).replaceChildren();
  appendInPages(find("#timeline", HTMLElement), groups, 3, "timelines", (lanes) => drawChart(lanes, zoomed));

  find("#findings-section", HTMLElement).hidden = findings.length === 0;
  find("#findings", HTMLElement).replaceChildren();
  appendInPages(find("#findings", HTMLElement), findings, 50, "findings", (finding) => {
    const title = [...drawTitle(finding), " ", element("span", "quiet", finding.evidence[0]?.place ?? "")];
    return disclosure(`finding ${finding.severity}`, title, () => drawBody(finding));
  });
}

/** @param {Finding} finding */
function openFinding(finding) {
  find("#dialog-title", HTMLElement).replaceChildren(...drawTitle(finding));
  find("#dialog-body", HTMLElement).replaceChildren(drawBody(finding));
  const dialog = find("dialog", HTMLDialogElement);
  dialog.className = finding.severity;
  dialog.showModal();
}

/** @param {Finding} finding */
function drawTitle({ severity, rule, message }) {
  return [element("span", "severity", severity), " ", element("code", "severity", rule), ` ${message}`];
}

/** @param {Finding} finding */
function drawBody(finding) {
  const body = element("div", "", ...finding.evidence.map(drawEvidence), drawRemarks(finding.remarks, finding.fix));
  for (const cause of finding.causes) {
    const title = element("h3", "", "Cause: ", element("code", "", cause.rule), ` ${cause.message}`);
    body.append(title, ...cause.evidence.map(drawEvidence), drawRemarks([["help", cause.help]], cause.fix));
  }
  const rule = report.rules.find(({ id }) => id === finding.rule);
  if (rule) body.append(disclosure("", [`About this rule: ${rule.summary}`], () => element("pre", "", rule.docs)));
  return body;
}

/** @param {Evidence} evidence */
function drawEvidence({ place, message, line: [before, marked, after] }) {
  const caption = element("figcaption", "", element("span", "quiet", place), ` ${message}`);
  return element("figure", "", caption, element("pre", "", before, element("mark", "", marked), after));
}

/**
 * @param {[string, string][]} remarks
 * @param {Fix | null} fix
 */
function drawRemarks(remarks, fix) {
  const list = element("dl", "", ...remarks.flatMap(([kind, text]) => [element("dt", "", kind), element("dd", "", ...withCode(text))]));
  if (fix) {
    const lines = fix.lines.map((line) => element(line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span", "", `${line}\n`));
    list.append(element("dt", "", "fix"), element("dd", "", fix.title, element("pre", "", ...lines)));
  }
  return list;
}

/** @param {string} text In which backticks enclose commands. */
function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 0 ? part : element("code", "", part)));
}

/** @param {KeyboardEvent} event */
function moveBetweenRows(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = [...document.querySelectorAll("main button, .finding > summary")];
  const index = rows.findIndex((row) => row === event.target);
  const next = step && index >= 0 && rows[index + step];
  if (next instanceof HTMLElement) {
    event.preventDefault();
    next.focus();
  }
}

/**
 * Draws a page of items and a button for more, so that thousands cost no more than a few.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {number} size
 * @param {string} noun
 * @param {(item: T) => HTMLElement} drawItem
 */
function appendInPages(parent, items, size, noun, drawItem) {
  const page = items.slice(0, size).map((item) => drawItem(item));
  parent.append(...page);
  if (items.length > size) {
    const more = element("button", "more", `Show more ${noun} (${(items.length - size).toLocaleString("en")} left)`);
    more.addEventListener("click", () => {
      more.remove();
      const [first] = appendInPages(parent, items.slice(size), Math.min(size * 2, 400), noun, drawItem);
      (first.querySelector("button") ?? first.querySelector("summary") ?? first).focus();
    });
    parent.append(more);
  }
  return page;
}

/**
 * A `details` element whose body is drawn when it is first opened.
 * @param {string} className
 * @param {(Node | string)[]} title
 * @param {() => HTMLElement} drawContent
 */
function disclosure(className, title, drawContent) {
  const details = element("details", className, element("summary", "", ...title));
  details.addEventListener("toggle", () => details.append(element("div", "body", drawContent())), { once: true });
  return details;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className = "", ...children) {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function find(selector, type) {
  const found = document.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${selector}`);
}

start();
