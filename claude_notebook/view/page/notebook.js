// notebook.js: sends requests to requests.py, and keeps what it last said.

const PATIENCE = 10_000; // milliseconds; a reply that comes later still counts
const NO_ANSWER = "The notebook did not answer. Try again, or else restart the app.";

// How many rows each kind of section has at first; for "lists", how many lists
const MOST_IN_A_CARD = { overdue: 5, day: 8, list: 6, lists: 3, loose: 5, whole: 25 };
const MOST_IN_FULL = { overdue: 10, day: 20, list: 10, lists: 12, loose: 10, whole: 200 };
const MOST_IN_THE_INDEX = 50;

let wanted = null; // what to show: `title` or `list`, `pins`, `most` and `with_done`
let page = null; // as the server last gave it, with the `most` that it was asked for
let opened = null; // the first page's `moment`. What has come since is never behind "Show more".
let said = ""; // of the last change
let saidAt = 0; // the notebook's last change by then. After a later one, it may be untrue.
let refusals = []; // since the user last did something

// Requests are numbered, since their replies may come in any order.
let lastSent = 0;
let lastChangeSent = 0;
let lastDrawn = 0; // the request that `page` came from

function limits() {
  const most = { ...(isFullScreen() ? MOST_IN_FULL : MOST_IN_A_CARD), ...wanted.most };
  return { index: isFullScreen() ? MOST_IN_THE_INDEX : most.lists, ...most };
}

// Gives the server's answer, or null if there is none. Its page is taken, unless that is outdated.
async function askNotebook(extra) {
  const number = ++lastSent;
  const asked = wanted;
  const most = limits();
  const request = {
    ...asked,
    most: { ...most, index: most.index + 1 }, // One more than is shown tells whether it goes on.
    with_plain_lists: isFullScreen(),
    opened,
    ...extra,
  };
  let answer;
  try {
    const call = { name: "todo_view", arguments: { request: JSON.stringify(request) } };
    answer = JSON.parse((await askHost("tools/call", call)).content[0].text);
  } catch {
    return null;
  }
  if (answer.page && asked === wanted && number > lastDrawn && number >= lastChangeSent) {
    lastDrawn = number;
    takePage({ ...answer.page, most });
  }
  return answer;
}

function takePage(fresh) {
  const isANewDay = page && page.today !== fresh.today;
  page = fresh;
  opened ??= page.moment;
  if (page.moment.change > saidAt) said = "";
  if (wanted.title) inTheCard = { list: page.list?.note };
  Object.assign(wanted, { title: "", list: page.list?.note });
  if (page.remark) refusals.push(page.remark);
  if (isANewDay) {
    // What was ticked yesterday is no longer held under yesterday.
    for (const key of Object.keys(wanted.pins)) if (!unconfirmed.has(key)) delete wanted.pins[key];
    look();
  }
}

// Looking

let lookProblem = ""; // why the page may be out of date
let lookUnderWay = 0; // the number of the newest look, until it is answered or late
let lastFullLook = 0;

// Call this when `wanted` has changed.
function look() {
  lastFullLook = lastSent + 1;
  return lookUnless("");
}

// If the notebook has not changed, this costs the server next to nothing, and nothing is redrawn.
function lookForChanges() {
  if (!wanted || lookUnderWay) return;
  const isAsWanted = page && lastDrawn >= lastFullLook;
  lookUnless(isAsWanted ? page.version : "");
}

async function lookUnless(version) {
  const number = lastSent + 1;
  const end = (problem, hasPage) => {
    if (lookUnderWay === number) lookUnderWay = 0;
    if (problem && number < lastDrawn) return; // A later request has got through.
    const isNews = hasPage || problem !== lookProblem;
    lookProblem = problem;
    if (isNews) draw();
  };
  lookUnderWay = number;
  const timer = setTimeout(end, PATIENCE, NO_ANSWER);
  const answer = await askNotebook({ unless_version: version });
  clearTimeout(timer);
  end(answer ? (answer.page_problem ?? "") : NO_ANSWER, Boolean(answer?.page));
}

// Changing. A job is one change that the user asked for:
//   id        the same for two jobs that would do the same
//   what      words it for a person, and `change` for the server
//   step      if it is an undo, the one that it takes back
//   problem   why its last attempt failed
//   isUnsure  an attempt had no answer, so it may have been saved

const unconfirmed = new Map(); // jobs by their id, until the server has answered them
const isWaiting = (job) => Boolean(job) && !job.problem;
const failedJobs = () => [...unconfirmed.values()].filter((job) => job.problem);
const isSaving = () => [...unconfirmed.values()].some(isWaiting);

// A step is a change that was made here: its `change` number, its job's `what`, and what was `said`.
const undoable = [];
const ticksOfRepeats = new Map(); // the step that ticked a repeat, by the key of its row

const mayHaveMadeAStep = (job) => job.isUnsure && !job.step;
const isLastStepKnown = () => !isSaving() && ![...unconfirmed.values()].some(mayHaveMadeAStep);

async function send(job) {
  const fail = (problem) => {
    job.problem = problem;
    job.isUnsure ||= problem === NO_ANSWER;
    draw();
  };
  job.problem = "";
  unconfirmed.set(job.id, job);
  draw();
  const number = (lastChangeSent = lastSent + 1);
  const timer = setTimeout(fail, PATIENCE, NO_ANSWER);
  const answer = await askNotebook(job.change);
  clearTimeout(timer);
  if (!answer) return fail(NO_ANSWER);

  if (answer.page) lookProblem = "";
  if (answer.problem) fail(answer.problem);
  else if (!job.isAnswered) takeIn(job, answer);
  // If other requests crossed with this one, the page that is drawn may not have this change.
  if (number !== lastDrawn || number !== lastSent) look();
}

function takeIn(job, answer) {
  job.isAnswered = true;
  if (answer.change) job.isUnsure = false;
  drop(job);
  if (undoable.includes(job.step)) undoable.splice(undoable.indexOf(job.step), 1);
  if (answer.is_refused) {
    refusals.push(answer.said);
    giveBackWords(job, { isRefused: true });
    return draw();
  }
  for (const [key, step] of ticksOfRepeats) if (step === job.step) ticksOfRepeats.delete(key);
  said = answer.change && job.step ? `Undone: ${job.step.said}` : answer.said;
  saidAt = Math.max(answer.page?.moment.change ?? Infinity, page?.moment.change ?? 0);
  if (answer.change) tellModel(said);
  if (answer.change && !job.step) {
    const step = { change: answer.change, said, what: job.what };
    undoable.push(step);
    if (job.isOfARepeat) ticksOfRepeats.set(job.id, step);
  }
  if (answer.to_find) {
    wanted.pins[answer.to_find] = {};
    letGo();
  }
  draw(answer.to_find);
}

// After a change that we never heard of, Undo would take back an earlier one. So it is not offered.
function drop(job) {
  if (mayHaveMadeAStep(job)) undoable.length = 0;
  if (unconfirmed.get(job.id) === job) unconfirmed.delete(job.id);
}
