// Sends what the user does to the server, and fills the page's regions with what comes back.
// All state is the server's. A control's data-do names its action, and the data- attributes of
// the control and its ancestors are the action's arguments.

"use strict";

const PAUSE = 350; // milliseconds after the last key before the sources are checked
const LOOK = 50; // milliseconds between looks while the server is at work
const GONE = "phonolearn does not answer. If it was stopped, copy any text that you need.";

const has = {}; // by region, the key of what it shows
const unsent = new Map(); // by id, the text boxes whose text the server has yet to be sent
const folds = new Map(); // by id, whether the user has opened or closed it
let queue = Promise.resolve();
let waiting = 0;
let busy = true;
let timer;
let lostFocus;

const byId = (id) => document.getElementById(id);
const warn = (text) => (byId("alert").textContent = text);
const showBusy = () => document.body.setAttribute("aria-busy", busy || waiting > 0);

function argumentsOf(element) {
  return element ? { ...argumentsOf(element.parentElement), ...element.dataset } : {};
}

async function post(address, body) {
  const json = !(body instanceof FormData);
  const response = await fetch(address, { method: "POST", body: json ? JSON.stringify(body) : body })
    .catch(() => Promise.reject(new Error(GONE)));
  if (response.ok) return response;
  throw new Error(response.status === 400 ? (await response.json()).refusal : response.statusText);
}

// One request at a time, so that a press of Learn never overtakes the edit before it.
function inTurn(task) {
  waiting += 1;
  showBusy();
  queue = queue.then(task).catch((fault) => {
    busy = false;
    if (byId("alert").textContent !== fault.message) timer = setTimeout(look, LOOK);
    warn(fault.message);
  }).finally(() => {
    waiting -= 1;
    showBusy();
  });
  return queue;
}

function fill(region, html) {
  const focused = region.contains(document.activeElement) && document.activeElement;
  const scrolled = [...region.querySelectorAll("textarea")].map((x) => [x.id, x.scrollTop]);
  region.innerHTML = html;
  for (const fold of region.querySelectorAll("details")) fold.open = folds.get(fold.id) ?? fold.open;
  for (const [id, box] of unsent) if (byId(id)) byId(id).value = box.value;
  for (const [id, top] of scrolled) if (byId(id)) byId(id).scrollTop = top;
  if (focused) lostFocus = focused;
}

// A control that is drawn again, perhaps after a wait, gets its focus back.
function refocus() {
  if (document.activeElement !== document.body) lostFocus = null;
  const again = lostFocus && byId(lostFocus.id);
  if (!again) return;
  again.focus({ preventScroll: true });
  if (lostFocus.selectionStart != null) {
    again.setSelectionRange(lostFocus.selectionStart, lostFocus.selectionEnd);
  }
  lostFocus = null;
}

// The region in which the user is typing already shows what the server would draw.
async function show(response, typedIn) {
  const answer = await response.json();
  for (const [name, { key, html }] of Object.entries(answer.regions)) {
    has[name] = key;
    if (!byId(name).contains(typedIn ?? null)) fill(byId(name), html);
  }
  refocus();
  byId(answer.focus)?.focus();
  busy = answer.busy;
  clearTimeout(timer);
  if (busy) timer = setTimeout(look, typedIn ? PAUSE : LOOK);
}

const send = (action) => inTurn(async () => show(await post("/action", { ...action, has })));
const look = () => waiting || send({ do: "look" });

function act(action) {
  warn("");
  send(action).then(AFTER[action.do]);
}

const typed = (box) => ({ ...argumentsOf(box), name: box.name, value: box.value, typing: true });

function type(box) {
  const queued = unsent.has(box.id);
  unsent.set(box.id, box);
  if (queued) return;
  const action = typed(box);
  inTurn(async () => {
    const { value } = unsent.get(box.id);
    unsent.delete(box.id);
    await show(await post("/action", { ...action, value, has }), byId(box.id) ?? box);
  });
}

function upload([...files]) {
  const input = byId("upload");
  const large = files.find((file) => file.size > input.dataset.most);
  input.value = ""; // so that the same file can be chosen again once it is corrected
  warn(large ? `${large.name} is larger than the limit of ${input.dataset.most / 1e6} MB.` : "");
  if (large || !files.length) return;
  inTurn(async () => {
    const form = new FormData();
    for (const file of files) form.append("file", file);
    form.append("has", JSON.stringify(has));
    await show(await post("/upload", form));
  });
}

async function download(button) {
  const asked = argumentsOf(button);
  warn("");
  button.classList.add("preparing");
  try {
    await queue;
    const href = URL.createObjectURL(await (await post("/download", asked)).blob());
    Object.assign(document.createElement("a"), { href, download: asked.download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (fault) {
    warn(fault.message);
  }
  button.classList.remove("preparing");
}

async function copy(button) {
  const text = byId(button.dataset.copy);
  getSelection().selectAllChildren(text);
  button.textContent = await navigator.clipboard.writeText(text.textContent)
    .then(() => "Copied", () => "Selected: press Ctrl-C");
}

function goTo({ file, line }) {
  const named = [...document.querySelectorAll(".source")].find((x) => x.querySelector("input").value.trim() === file);
  const box = named?.querySelector("textarea");
  if (!box) return warn(`${file} cannot be edited here.`);
  const lines = box.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  box.focus();
  box.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  box.scrollTop = (line - 3) * parseFloat(getComputedStyle(box).lineHeight);
}

// How far an element is below the bars that stay at the top of the window.
const belowBars = (id) =>
  byId(id).getBoundingClientRect().top - document.querySelector("header").offsetHeight - byId("commands").offsetHeight;

// Under the settings, most of the result would be out of sight.
function revealResult() {
  if (belowBars("outcome") > 0.22 * innerHeight) scrollBy(0, belowBars("run") - 6);
}

const revealForm = () => scrollBy(0, Math.min(0, belowBars("form") - 12));
const AFTER = { run: revealResult, start: revealResult, choose: revealForm, go: revealForm };

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const fold = target.closest("summary")?.parentElement;
  if (fold?.id) folds.set(fold.id, !fold.open);
  if (button?.dataset.do) act(argumentsOf(button));
  if (button?.dataset.download) download(button);
  if (button?.dataset.line) goTo(button.dataset);
  if (button?.dataset.copy) copy(button);
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const options = Object.fromEntries(new FormData(event.target, event.submitter));
  const action = argumentsOf(event.target);
  act(action.do === "example" ? { ...action, ...options } : { ...action, options });
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.do && target.matches("textarea, input:not([type])")) type(target);
});

document.addEventListener("change", ({ target }) => {
  if (target.type === "file") upload(target.files);
  else if ("submit" in target.dataset) target.form.requestSubmit();
  else if (target.type === "checkbox") {
    const value = target.checked ? "yes" : "no";
    act({ ...typed(target), value: value === target.dataset.usual ? "" : value, typing: false });
  } else if (target.matches("select[data-do]")) act({ ...typed(target), typing: false });
});

// Left to itself, the browser would leave the page and open the file.
for (const kind of ["dragover", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (kind === "drop") upload(event.dataTransfer.files);
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("run").click();
  }
});

// Another tab may have changed the workspace, and the last keys must outlive this one.
addEventListener("focus", look);
addEventListener("pageshow", look);
addEventListener("pagehide", () => {
  for (const box of unsent.values()) navigator.sendBeacon("/action", JSON.stringify(typed(box)));
});
