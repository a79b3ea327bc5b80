// drawing.js: turns `page` into elements. The notes' words only ever become text nodes.

const main = document.querySelector("main");

// `keyToFind` is that of a todo which must come into sight.
function draw(keyToFind = "") {
  if (isPressed) return drawAfterTheClick(keyToFind);
  const focused = document.hasFocus() ? document.activeElement : null;
  holdingStill(() => {
    drawHeader();
    drawFooter();
    if (page) drawSections();
    if (page) drawIndex();
    fit([byId(keyToFind), byId(focused?.id), byId(pointedAt)]);
  });
  if (isFullScreen()) byId(keyToFind)?.closest("li")?.scrollIntoView({ block: "nearest" });
  if (focused) keepFocus(focused);
}

// This is not done while the focus is outside the view, as that would take it from the chat.
function keepFocus(focused) {
  const isUsable = (part) => part?.isConnected && !part.disabled && part.getClientRects().length;
  const next = [focused, byId(focused.id), byId("heading")].find(isUsable);
  if (next !== document.activeElement) next.focus({ preventScroll: true });
}

// Small parts

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Words in a script that runs from right to left must not reorder those around them.
const isolated = (words) => element("bdi", {}, words);
const withBetween = (parts, between) => parts.flatMap((part) => [between, part]).slice(1);

function link(id, words, onclick) {
  return element("button", { id, className: "link", onclick }, words);
}

// The user's words stand in quotes. A screen reader says a message each time that it is set.
function setMessage(paragraph, text) {
  if (paragraph.textContent === text) return;
  const parts = text.split('"').map((part, number) => (number % 2 ? isolated(part) : part));
  paragraph.replaceChildren(...withBetween(parts, '"'));
}

// Like `replaceChildren`, but what stays is not taken out, so a field keeps its focus.
function setChildren(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, number) => {
    if (parent.children[number] !== child) parent.insertBefore(child, parent.children[number]);
  });
}

function counts({ open, done }) {
  const parts = [open && `${open.toLocaleString()} open`, done && `${done.toLocaleString()} done`];
  return parts.filter(Boolean).join(", ");
}

// Around the rows

function drawHeader() {
  byId("heading").replaceChildren(isolated(page?.list?.title ?? "Todos"));
  byId("count").hidden = !page || Boolean(page.list);
  byId("count").textContent = page ? `${page.open.toLocaleString()} open` : "";
  byId("mode").hidden = !offersOtherMode();
  byId("mode").textContent = isFullScreen() ? "Close" : "Full screen";

  const hasRows = page?.sections.some((section) => section.rows.length);
  byId("empty").hidden = Boolean(page ? hasRows || page.list?.done : lookProblem);
  if (page) byId("empty").textContent = "Nothing to do.";
}

function drawFooter() {
  const failed = failedJobs();
  const causes = new Set([...failed.map((job) => job.problem), lookProblem]);
  let lead = page ? "This may be out of date." : "";
  if (failed.length) {
    const what = failed.map((job) => job.what).join(", ");
    lead = `${failed.some((job) => job.isUnsure) ? "Perhaps not" : "Not"} saved: ${what}.`;
  }
  byId("failure").hidden = !(failed.length || lookProblem);
  byId("cancel").hidden = !failed.length;
  setMessage(byId("problem"), [lead, ...causes].join(" ").trim());

  const latest = isSaving() ? "Saving…" : said;
  setMessage(byId("status"), [...new Set(refusals), latest].join(" ").trim());
  byId("status").className = refusals.length ? "problem" : "";
  const step = undoable.at(-1);
  byId("undo").hidden = !step;
  byId("undo").title = step?.said ?? "";
  setMessage(byId("undo"), step && step.said !== said ? `Undo ${step.what}` : "Undo");
  byId("undo").ariaDisabled = !isLastStepKnown();
}

const listsInTheIndex = () => page.index.slice(0, page.most.index);
const indexGoesOn = () => page.index.length > page.most.index;

function drawIndex() {
  const entry = (list) => {
    const button = element("button", { id: `open-${list?.key}`, onclick: () => goTo(list) });
    button.append(isolated(list?.title ?? "All todos"));
    if (list) button.append(element("small", {}, counts(list)));
    button.ariaCurrent = list?.key === page.list?.key;
    return button;
  };
  const entries = isFullScreen() ? [null, ...listsInTheIndex()].map(entry) : [];
  if (isFullScreen() && indexGoesOn()) {
    entries.push(link("more-index", "More lists", () => showMore("index", page.most.index)));
  }
  byId("index").replaceChildren(...entries);
}

// Sections

const HEADINGS = { overdue: "Overdue", loose: "Not in a list" };
const idOf = (section) => section.list?.key ?? (section.day || section.kind);

// The server leaves out what has no rows. The page adds those that have a field or a button.
function sectionsToDraw() {
  if (page.list) return page.sections;
  const ofKind = (...kinds) => page.sections.filter((section) => kinds.includes(section.kind));
  const lists = ofKind("list");
  let hasMoreLists = ofKind("lists").length > 0;
  if (!isFullScreen()) {
    // A card has no index, so here it also has the lists that are all done, or all under days.
    for (const list of listsInTheIndex().slice(0, page.most.lists)) {
      const isThere = lists.some((section) => section.list.key === list.key);
      if (!isThere) lists.push({ kind: "list", list, rows: [] });
    }
    hasMoreLists ||= indexGoesOn();
  }
  for (const [key, list] of listsDrawn) {
    const isInUse = fieldOf(key).value || fieldOf(key) === document.activeElement;
    const isThere = lists.some((section) => section.list.key === key);
    if (isInUse && !isThere) lists.push({ kind: "list", list, rows: [], isOnlyAField: true });
  }
  lists.sort((one, other) => Number(other.list.key) - Number(one.list.key));
  const moreLists = hasMoreLists ? [{ kind: "lists", rows: [], has_more: true }] : [];
  const loose = ofKind("loose")[0] ?? { kind: "loose", rows: [] };
  return [...ofKind("overdue", "day"), ...lists, ...moreLists, loose];
}

// A section's element and its field outlast each drawing, and with them what is being typed.
const sectionElements = new Map();
const addingBars = new Map();
const listsDrawn = new Map(); // by key, so that a field that is in use can stay

function drawSections() {
  setChildren(byId("sections"), sectionsToDraw().map(drawSection));
}

function drawSection(section) {
  const id = idOf(section);
  if (!sectionElements.has(id)) sectionElements.set(id, element("section"));
  const made = sectionElements.get(id);
  const rows = element("ul", {}, ...section.rows.map(drawRow));
  const parts = [drawHeading(section, rows), rows, !section.isOnlyAField && drawMore(section)];
  if (section.kind === "list") listsDrawn.set(id, section.list);
  if (section.list || section.kind === "loose") parts.push(drawAdding(section));
  made.className = section.kind;
  setChildren(made, parts.filter(Boolean));
  return made;
}

function drawHeading({ kind, list, day, rows }, drawnRows) {
  const bar = element("div", { className: "bar heading" });
  const title = list?.title ?? (day || HEADINGS[kind]);
  if (!title) return null;
  if (kind === "whole") bar.append(element("p", {}, counts(list))); // The header has its title.
  else bar.append(element("h2", {}, isolated(title)));
  if (list) {
    const inSight = () => rows.filter((_, number) => isOnThePage(drawnRows.children[number]));
    const clear = link(`clear-${list.key}`, "Clear done", () => clearDone(list, inSight()));
    clear.classList.add("clear"); // `fit` turns it on if a done todo is in sight.
    bar.append(clear);
  }
  return bar;
}

function drawMore(section) {
  const { kind, list, rows, has_more } = section;
  const limit = list?.key ?? kind;
  const soFar = page.most[limit] ?? page.most[kind];
  const bar = element("div", { className: "bar more piece" });
  const hiddenDone = list ? countHiddenDone(list) : 0;
  if (kind === "list" && !rows.length && list.open + list.done > hiddenDone) {
    bar.append(element("small", {}, "Its todos are under their days."));
  }
  if (has_more) {
    const words = kind === "lists" ? "More lists" : "Show more";
    bar.append(link(`more-${limit}`, words, () => showMore(limit, soFar)));
  }
  if (hiddenDone && !wanted.with_done.includes(Number(list.key))) {
    const words = `Show ${hiddenDone.toLocaleString()} done`;
    bar.append(link(`done-${list.key}`, words, () => showDone(list, soFar)));
  }
  return bar.children.length ? bar : null;
}

function countHiddenDone(list) {
  const rows = page.sections.flatMap((section) => section.rows);
  const drawn = rows.filter((row) => row.state === "done" && row.key?.startsWith(`${list.key}-`));
  return list.done - drawn.length;
}

function addingBarOf(sectionId) {
  if (!addingBars.has(sectionId)) {
    const field = element("input", { id: `field-${sectionId}`, placeholder: "Add a todo" });
    Object.assign(field, { dir: "auto", enterKeyHint: "enter", autocomplete: "off" });
    const button = link(`add-${sectionId}`, "Add");
    field.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) button.click();
    };
    addingBars.set(sectionId, element("div", { className: "bar adding piece" }, field, button));
  }
  return addingBars.get(sectionId);
}

const fieldOf = (sectionId) => addingBarOf(sectionId).querySelector("input");

function drawAdding(section) {
  const id = idOf(section);
  const bar = addingBarOf(id);
  fieldOf(id).ariaLabel = `New todo in ${section.list?.title ?? "no list"}`;
  bar.querySelector("button").onclick = () => add(id, section.list);
  return bar;
}

// Rows

function drawRow(row) {
  const item = element("li", { className: "piece", style: `--depth: ${row.depth}` });
  if (!row.key && row.name) Object.assign(item, { id: `row-${row.name[0]}`, tabIndex: -1 });
  const words = element("bdi", { className: "words" }, row.words);
  words.classList.toggle("struck", Boolean(row.done) || ["done", "dropped"].includes(row.state));
  const details = drawDetails(row);
  const date = element("small", { className: "date" }, ...unbroken(row.day ?? ""));
  date.classList.toggle("late", Boolean(row.is_late));
  date.classList.toggle("repeats", Boolean(row.repeat));

  if (row.key) {
    item.classList.toggle("done", row.state === "done");
    item.append(element("label", { className: "row" }, drawBox(row), words, date, details));
  } else if (row.is_heading) {
    item.classList.add("subheading");
    item.append(element("div", { className: "row" }, words, date, details));
  } else {
    const dot = element("span", { className: "dot" });
    item.append(element("div", { className: "row" }, dot, words, date, details));
  }
  return item;
}

// A span may wrap between its two days, but not within one.
function unbroken(days) {
  const parts = days.split(" – ").map((day) => element("span", {}, day));
  return withBetween(parts, " – ");
}

function drawDetails({ repeat, where = [] }) {
  if (!repeat && !where.length) return null;
  const between = repeat && where.length > 0 && " · ";
  const path = withBetween(where.map(isolated), " › ");
  return element("small", { className: "details" }, repeat, between, ...path);
}

function drawBox(row) {
  const box = element("input", { type: "checkbox", id: row.key, checked: row.done });
  box.indeterminate = box.ariaBusy = isWaiting(unconfirmed.get(row.key));
  box.onchange = () => tick(row);
  return box;
}
