// fitting.js: keeps a card within the height allowed, and rows still under the pointer.

// A card does not scroll, and the host cuts off what is too tall. So what does not fit is shown a
// page at a time. A piece is what no page divides: a row, a field, or a line of buttons.
let firstPiece = 0; // on the page
let previousPage = 0; // the number of its first piece
let nextPage = 0;
// A row that is taller than a page has one to itself, and its words are shown a part at a time.
let part = 0;
let parts = 1;

const isOnThePage = (piece) => !piece.classList.contains("off-page");

// `wantedInSight` has boxes, fields or rows. If they are not on one page, the later ones count for more.
function fit(wantedInSight = []) {
  const content = byId("content");
  const sections = [...content.querySelectorAll("section")];
  const pieces = [...content.querySelectorAll(".piece")];
  for (const each of [...sections, ...pieces]) each.classList.remove("off-page");
  for (const words of content.querySelectorAll(".in-parts")) setHeight(words, 0);
  setPaged(false);

  if (!isFullScreen() && pieces.length && content.offsetHeight > main.offsetHeight) {
    setPaged(true);
    const inPieces = wantedInSight.filter((each) => each?.matches("input, li"));
    choosePage(pieces, inPieces.map((each) => pieces.indexOf(each.closest(".piece"))));
    pieces.forEach((piece, number) => {
      piece.classList.toggle("off-page", number < firstPiece || number >= nextPage);
    });
  }
  for (const section of sections) {
    section.classList.toggle("off-page", !section.querySelector(".piece:not(.off-page)"));
    const clear = section.querySelector(".clear");
    if (clear) clear.disabled = !section.querySelector(".done:not(.off-page)");
  }
  if (!byId("pager").hidden) {
    showPartOf(pieces[firstPiece].querySelector(".words"));
    byId("previous").ariaDisabled = firstPiece === 0 && part === 0;
    byId("next").ariaDisabled = nextPage === pieces.length && part + 1 === parts;
  }
}

// Call this once the page has only its own pieces.
function showPartOf(words) {
  const tooMuch = byId("content").offsetHeight - main.offsetHeight;
  parts = 1;
  if (words && tooMuch > 0) {
    const line = parseFloat(getComputedStyle(words).lineHeight);
    const height = line * Math.max(Math.floor((words.offsetHeight - tooMuch) / line), 1);
    parts = Math.ceil(words.offsetHeight / height);
    setHeight(words, height);
    words.scrollTop = part * height;
  }
  part = Math.min(part, parts - 1);
}

function setHeight(words, pixels) {
  words.classList.toggle("in-parts", pixels > 0);
  words.style.maxHeight = pixels ? `${pixels}px` : "";
}

function setPaged(isPaged) {
  document.body.classList.toggle("paged", isPaged);
  byId("pager").hidden = !isPaged;
}

// Call this while all the pieces are laid out, so that they can be measured.
function choosePage(pieces, numbersInSight) {
  const room = main.offsetHeight - (byId("content").offsetHeight - byId("sections").offsetHeight);
  const top = (each) => each.getBoundingClientRect().top;

  // A page that begins in the middle of a section has that section's heading too.
  function fits(first, last) {
    const section = pieces[first].closest("section");
    const heading = top(section.querySelector(".piece")) - top(section);
    return heading + pieces[last].getBoundingClientRect().bottom - top(pieces[first]) <= room;
  }

  function startOfPageEndingAt(last) {
    let first = last;
    while (first > 0 && fits(first - 1, last)) first -= 1;
    return first;
  }

  firstPiece = Math.min(firstPiece, pieces.length - 1);
  for (const number of numbersInSight) {
    firstPiece = Math.min(Math.max(firstPiece, startOfPageEndingAt(number)), number);
  }
  let last = firstPiece;
  while (last + 1 < pieces.length && fits(firstPiece, last + 1)) last += 1;
  const isCutFromItsRows = () => last + 1 < pieces.length && pieces[last].matches(".subheading");
  while (last > firstPiece && isCutFromItsRows()) last -= 1;
  nextPage = last + 1;
  previousPage = startOfPageEndingAt(Math.max(firstPiece - 1, 0));
}

// `step` is 1 or -1.
function turn(step, button) {
  if (button.ariaDisabled === "true") return;
  part += step;
  if (part < 0 || part >= parts) [firstPiece, part] = [step > 0 ? nextPage : previousPage, 0];
  fit();
}

function turnToTheStart() {
  [firstPiece, part] = [0, 0];
}

// Keeping still under the pointer. If rows come or go above the one that is pointed at, all rows
// are shifted by as much, until the pointer leaves.

let pointedAt = ""; // the key of a todo
let shift = 0; // pixels

function holdingStill(redraw) {
  const top = () => byId(pointedAt)?.getBoundingClientRect().top;
  const before = top();
  const earlierShift = shift;
  setShift(0);
  redraw();
  const after = top();
  setShift(before === undefined || after === undefined ? earlierShift : before - after);
}

function setShift(pixels) {
  shift = pixels;
  byId("content").style.marginTop = `${shift}px`;
  byId("above").hidden = shift >= 0; // No scrollbar shows that rows are behind the header.
}

function letGo() {
  const scrolled = main.scrollTop - shift;
  pointedAt = "";
  if (!shift) return;
  setShift(0);
  main.scrollTop = scrolled;
}

// A click is lost if its row is drawn anew between the press and the release.

let isPressed = false;
let putOff = null; // the drawing that waits for the release

function drawAfterTheClick(keyToFind) {
  putOff = { keyToFind: keyToFind || putOff?.keyToFind };
}

function release() {
  isPressed = false;
  if (putOff) setTimeout(draw, 0, putOff.keyToFind);
  putOff = null;
}
