// start.js: connects the other scripts to what happens, and starts the view.

// The pointer and the keys

main.onpointerover = ({ target }) => {
  pointedAt = target.closest("label")?.control.id ?? "";
};
main.onpointerleave = letGo;
main.addEventListener("wheel", letGo, { passive: true });
addEventListener("pointerdown", ({ button, target }) => {
  isPressed = button === 0 && Boolean(target.closest("label, button"));
});
for (const kind of ["pointerup", "pointercancel", "blur"]) addEventListener(kind, release);

// A double-click is one click, however soon the first is answered, and whatever has come under the
// pointer by then. A key that is held down is one too. Only pages may be turned that fast.
function dropRepeated(event) {
  const isAgain = event.detail > 1 || (event.repeat && ["Enter", " "].includes(event.key));
  if (!isAgain || !event.target.closest("label, button") || event.target.closest("#pager")) return;
  event.preventDefault();
  event.stopPropagation();
}
for (const kind of ["click", "keydown"]) addEventListener(kind, dropRepeated, { capture: true });

byId("mode").onclick = switchMode;
byId("choose").onclick = () => setChoosing(byId("choose").ariaExpanded !== "true");
byId("previous").onclick = ({ target }) => turn(-1, target);
byId("next").onclick = ({ target }) => turn(1, target);
byId("undo").onclick = undo;
byId("retry").onclick = retry;
byId("cancel").onclick = cancel;

// Watching the notebook. No host tells an open view of a change, so it looks for itself.

const PAUSE = 3000; // milliseconds between two looks, in full screen
let isWatching = true;
let isInTheWindow = true;
let dayOfLastLook = new Date().getDate();

function lookIfVisible() {
  if (!isWatching || !isInTheWindow || document.hidden) return;
  dayOfLastLook = new Date().getDate();
  lookForChanges();
}

function stopWatching() {
  isWatching = false;
}

// An old chat may hold many cards, so a card looks only when the user turns to it, and at midnight.
setInterval(() => {
  if (isFullScreen() || new Date().getDate() !== dayOfLastLook) lookIfVisible();
}, PAUSE);
addEventListener("focus", lookIfVisible);
document.addEventListener("visibilitychange", lookIfVisible);
document.documentElement.onpointerenter = lookIfVisible;
new IntersectionObserver((changes) => {
  const wasInTheWindow = isInTheWindow;
  isInTheWindow = changes.at(-1).isIntersecting;
  if (!wasInTheWindow) lookIfVisible();
}).observe(document.body);

// Starting

addEventListener("message", hearHost);
await greetHost();
addEventListener("resize", () => {
  holdingStill(() => fit([document.activeElement, byId(pointedAt)]));
});
new ResizeObserver(reportHeight).observe(document.body);
setTimeout(() => wanted ?? show({}), 2000); // in case the host never says what was asked for
