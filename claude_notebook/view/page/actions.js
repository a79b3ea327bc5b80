// actions.js: what the user can do.

// Choosing what is shown

let inTheCard = {}; // what Claude asked for; the card goes back to it after full screen

function show(what) {
  wanted = { pins: {}, most: {}, with_done: [], ...what };
  turnToTheStart();
  return look();
}

function showInTheCard(what) {
  inTheCard = what;
  show(what);
}

// A card has fewer rows than the full screen. What was ticked stays in sight in both.
function showForTheMode() {
  setChoosing(false);
  if (wanted) show({ ...inTheCard, pins: wanted.pins });
}

async function switchMode() {
  const mode = otherMode();
  refusals = [];
  if (await askForMode(mode)) return;
  const isStillACard = mode === "fullscreen";
  refusals.push(isStillACard ? "The app gave no full screen." : "The app kept the full screen.");
  draw();
}

// A narrow panel has no room for the index beside the rows, so it shows one or the other.
function setChoosing(isChoosing) {
  document.body.classList.toggle("choosing", isChoosing);
  byId("choose").ariaExpanded = isChoosing;
}

async function goTo(list) {
  said = "";
  refusals = [];
  await show({ list: list?.note, most: { index: limits().index } }); // The index stays as it is.
  setChoosing(false);
  main.scrollTop = 0;
  byId("heading").focus();
}

// `limit` names a part of `limits()`, or is the key of a list.
function showMore(limit, soFar) {
  wanted.most[limit] = 2 * soFar + 20;
  lookAndFocusOnWhatCame();
}

function showDone(list, soFar) {
  wanted.with_done.push(Number(list.key));
  wanted.most[list.key] = soFar + list.done;
  lookAndFocusOnWhatCame();
}

// The button that had the focus may go.
async function lookAndFocusOnWhatCame() {
  const rows = "li[id], li input, #index button";
  const ids = () => [...document.querySelectorAll(rows)].map((each) => each.id);
  const before = new Set(ids());
  await look();
  const first = ids().find((id) => !before.has(id));
  if (!first || !document.hasFocus()) return;
  draw(first);
  byId(first)?.focus();
}

// Changing the notebook

function start(job) {
  const earlier = unconfirmed.get(job.id);
  if (isWaiting(earlier)) return draw();
  if (earlier) drop(earlier);
  if (!isSaving()) refusals = [];
  said = "";
  send(job);
}

function tick(row) {
  const what = `${row.done ? "unticking" : "ticking"} ${quoted(row.words)}`;
  const step = row.done && row.state === "open" && ticksOfRepeats.get(row.key);
  wanted.pins[row.key] = row.pin;
  // A repeat has no tick in its box to take out, so the change that moved it on is undone.
  if (step) start({ id: row.key, what, change: { undo: step.change }, step });
  else start({ id: row.key, what, change: { tick: row.click }, isOfARepeat: Boolean(row.repeat) });
}

function add(sectionId, list) {
  const field = fieldOf(sectionId);
  const words = field.value.trim();
  field.focus();
  if (!words) return;
  field.value = "";
  const change = { add: { words, to: list?.note } };
  start({ id: `add ${sectionId} ${words}`, what: `adding ${quoted(words)}`, change, sectionId });
}

// If their list is gone, the words go to the field of what is in no list.
function giveBackWords(job, { isRefused = false } = {}) {
  if (!job.change.add) return;
  if (isRefused) listsDrawn.delete(job.sectionId);
  const isGone = isRefused && !sectionsToDraw().some((each) => idOf(each) === job.sectionId);
  const field = fieldOf(isGone ? "loose" : job.sectionId);
  field.value = [job.change.add.words, field.value].filter(Boolean).join(", ");
}

function clearDone(list, rowsInSight) {
  const names = rowsInSight.filter((row) => row.state !== "open").map((row) => row.name);
  const change = { clear: list.note, in_sight: names };
  start({ id: `clear ${list.key}`, what: `clearing ${quoted(list.title)}`, change });
}

function undo() {
  if (!isLastStepKnown()) return;
  const step = undoable.at(-1);
  start({ id: "undo", what: "undoing", change: { undo: step.change }, step });
}

function retry() {
  if (failedJobs().length) failedJobs().forEach(send);
  else look();
}

function cancel() {
  for (const job of failedJobs().reverse()) {
    drop(job);
    giveBackWords(job);
  }
  draw();
}

function quoted(words) {
  const letters = [...words.replaceAll('"', "'")];
  return `"${letters.slice(0, 60).join("")}${letters.length > 60 ? "…" : ""}"`;
}
