// host.js: talks to the app that shows the view, by JSON-RPC in window messages (MCP Apps).

const byId = (id) => document.getElementById(id);

const replyHandlers = new Map();
let lastId = 0;
let hostAbilities = {};
const hostContext = {}; // Each message about it has only the parts that changed.

const isFullScreen = () => hostContext.displayMode === "fullscreen";
const otherMode = () => (isFullScreen() ? "inline" : "fullscreen");
const offersOtherMode = () => Boolean(hostContext.availableDisplayModes?.includes(otherMode()));

function post(message) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function askHost(method, params) {
  const id = ++lastId;
  post({ id, method, params });
  return new Promise((resolve, reject) => {
    replyHandlers.set(id, (reply) => (reply.error ? reject(reply.error) : resolve(reply.result)));
  }).finally(() => replyHandlers.delete(id));
}

async function greetHost() {
  const host = await askHost("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "claude-notebook", version: "1" },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
  });
  hostAbilities = host.hostCapabilities ?? {};
  followHost(host.hostContext);
  post({ method: "ui/notifications/initialized" });
}

function hearHost({ source, data }) {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params } = data;
  if (!method) replyHandlers.get(id)?.(data);
  else if (method === "ui/notifications/tool-input") hearInput(params);
  else if (method === "ui/notifications/tool-result") hearResult(params);
  else if (method === "ui/notifications/host-context-changed") followHost(params);
  else if (method === "ping") post({ id, result: {} });
  else if (method === "ui/resource-teardown") {
    stopWatching();
    post({ id, result: {} });
  } else if (id !== undefined) post({ id, error: { code: -32601, message: "Method not found" } });
}

// The call of show_todos has one input and one result. A host may send them again, or send those
// of the view's own calls, and to act on each would call the notebook without end.
let hasHeardInput = false;
let hasHeardResult = false;

function hearInput(params) {
  if (hasHeardInput || params?.arguments?.request) return;
  hasHeardInput = true;
  showInTheCard({ title: params?.arguments?.title ?? "" });
}

function hearResult(params) {
  const isOurOwn = params?.content?.[0]?.text?.startsWith("{");
  if (hasHeardResult || isOurOwn) return;
  hasHeardResult = true;
  if (wanted) look(); // Claude's other calls may have changed the notebook since the view began.
  else showInTheCard({});
}

function followHost(changes = {}) {
  const wasFullScreen = isFullScreen();
  Object.assign(hostContext, changes);
  const { theme, styles, containerDimensions, safeAreaInsets, deviceCapabilities } = hostContext;
  const root = document.documentElement.style;
  const body = document.body;

  root.colorScheme = theme ?? "";
  for (const [name, value] of Object.entries(styles?.variables ?? {})) {
    if (name.startsWith("--")) root.setProperty(name, value ?? "");
  }
  const mostHeight = containerDimensions?.height ?? containerDimensions?.maxHeight;
  root.setProperty("--most-height", mostHeight ? `${mostHeight}px` : "");
  const sides = ["top", "right", "bottom", "left"];
  body.style.padding = sides.map((side) => `${safeAreaInsets?.[side] ?? 0}px`).join(" ");
  const isTouch = deviceCapabilities?.touch || matchMedia("(pointer: coarse)").matches;
  body.classList.toggle("touch", isTouch);
  body.classList.toggle("full", isFullScreen());

  if (isFullScreen() !== wasFullScreen) showForTheMode();
  draw();
}

function reportHeight() {
  if (isFullScreen()) return; // There the host alone decides.
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  post({ method: "ui/notifications/size-changed", params: { height } });
}

// A refusal is no error: the answer has the mode that is in force.
async function askForMode(mode) {
  const answer = await askHost("ui/request-display-mode", { mode }).catch(() => null);
  if (answer?.mode) followHost({ displayMode: answer.mode });
  return answer?.mode === mode;
}

// Each message replaces the one before, so it tells of all the recent changes.
const told = [];

function tellModel(line) {
  told.push(line);
  if (!hostAbilities.updateModelContext) return;
  const text = ["In the todo view, the user made these changes:", ...told.slice(-30)].join("\n");
  askHost("ui/update-model-context", { content: [{ type: "text", text }] }).catch(() => {});
}
