"use strict";

const byId = (id) => document.getElementById(id);
const SHOWN_CHARACTERS = 60000;
const SHOWN_FIELDS = 25;

// The console

let running = new AbortController();
let shownQuery = location.search;

async function beginningOf(response) {
  // A reply can be gigabytes long.
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (text.length < SHOWN_CHARACTERS) {
    const { value, done } = await reader.read();
    if (done) return text;
    text += value;
  }
  reader.cancel();
  return `${text.slice(0, SHOWN_CHARACTERS)}\n… Open the address above for the rest.`;
}

function setStatus(text, hasFailed = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("failed", hasFailed);
}

// The server writes the console for each request. `source` is the form in use, which is left alone to keep its focus.
async function showConsole(query, source, signal) {
  const response = await fetch(`/api/console${query}`, { signal });
  if (!response.ok) throw new Error(`error ${response.status}`);
  const written = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of written.querySelectorAll("[data-follows]")) {
    if (part.id !== source?.id) byId(part.id).replaceWith(part);
  }
  const { page } = written.getElementById("console").dataset;
  for (const example of document.querySelectorAll(".examples a")) {
    example.ariaCurrent = example.getAttribute("href") === page ? "true" : null;
  }
  return new URL(page, location);
}

async function showReply(signal) {
  const { preview } = byId("links").dataset;
  byId("reply").hidden = !preview;
  if (!preview) return setStatus("");
  const started = performance.now();
  const response = await fetch(preview, { signal });
  const isText = /json|csv|\/xml/.test(response.headers.get("Content-Type"));
  const text = isText ? await beginningOf(response) : "This is a file. Open the address above to download it.";
  if (!isText) response.body.cancel();
  byId("downloads").hidden = !response.ok;
  if (!response.ok) {
    setStatus(`Error ${response.status}`, true);
    byId("reply").textContent = JSON.parse(text).error.msg;
    return;
  }
  const count = response.headers.get("X-Total-Count");
  const outcome = count === null ? "Answered" : `${Number(count).toLocaleString("en")} found`;
  const unknown = response.headers.get("X-Unknown-Fields");
  const warning = unknown ? `. This core has no such field, so fl gave nothing for: ${decodeURIComponent(unknown)}` : "";
  setStatus(`${outcome} in ${Math.round(performance.now() - started)} ms${warning}`, Boolean(unknown));
  byId("reply").textContent = text;
}

// Runs the request of `query`, or else the one that the console shows.
async function run({ query, source, isNew = true } = {}) {
  running.abort();
  const { signal } = (running = new AbortController());
  setStatus("Running …");
  try {
    if (query !== undefined) {
      const page = await showConsole(query, source, signal);
      if (isNew && page.search !== location.search) history.pushState(null, "", page);
    }
    shownQuery = location.search;
    await showReply(signal);
  } catch (error) {
    if (!signal.aborted) setStatus(`No answer: ${error.message}`, true);
  }
}

byId("console").addEventListener("click", (event) => {
  const example = event.target.closest(".examples a");
  if (!example || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  run({ query: example.search });
});
byId("console").addEventListener("submit", (event) => {
  event.preventDefault();
  run({ query: `?${new URLSearchParams(new FormData(event.target))}`, source: event.target });
});
byId("console").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
addEventListener("popstate", () => {
  // A link within the page changes the address too, but not its query.
  if (location.search !== shownQuery) run({ query: location.search, isNew: false });
});
run();

// The field reference

const plain = (text) => text.toLowerCase().replace(/[-_.]/g, " ");
const cores = [...document.querySelectorAll("tbody")].map((body) => ({
  body,
  rows: [...body.rows].slice(1).map((row) => ({ row, text: plain(row.textContent) })),
}));

function showFields(most) {
  const words = plain(byId("find").value).split(" ").filter(Boolean);
  const core = byId("core").value;
  let found = 0;
  for (const { body, rows } of cores) {
    const before = found;
    const isChosen = !core || body.dataset.core === core;
    for (const { row, text } of rows) {
      row.hidden = !(isChosen && words.every((word) => text.includes(word)) && ++found <= most);
    }
    body.hidden = found === before || before >= most;
    body.rows[0].hidden = Boolean(core);
  }
  byId("found").textContent = found > most ? `The first ${most} of ${found} fields` : `${found} field${found === 1 ? "" : "s"}`;
  byId("more").hidden = found <= most;
}

byId("finder").hidden = false;
for (const id of ["find", "core"]) byId(id).addEventListener("input", () => showFields(SHOWN_FIELDS));
byId("more").addEventListener("click", () => showFields(Infinity));
showFields(SHOWN_FIELDS);
