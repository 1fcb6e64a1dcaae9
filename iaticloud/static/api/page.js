"use strict";

const byId = (id) => document.getElementById(id);
const SHOWN_CHARACTERS = 60000;
const SHOWN_FIELDS = 25;

// The console

const examples = [...document.querySelectorAll(".examples a")];
let running = new AbortController();

function address(replaced = {}) {
  const parameters = new URLSearchParams();
  for (const line of byId("lines").value.split("\n").filter((each) => each.trim())) {
    const [name, ...value] = line.split("=");
    parameters.append(...(value.length ? [name.trim(), value.join("=")] : ["q", line]));
  }
  for (const [name, value] of Object.entries(replaced)) parameters.set(name, value);
  const readable = String(parameters).replace(/%3A|%2C|%2F/g, decodeURIComponent);
  return `/api/v2/${byId("endpoint").value}?${readable}`;
}

function showDownloads(formats) {
  const links = formats.map((wt) => Object.assign(document.createElement("a"), { href: address({ wt, rows: "all" }), text: wt }));
  byId("downloads").replaceChildren(...(links.length ? ["Download all:", ...links] : []));
}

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

async function run() {
  running.abort();
  const { signal } = (running = new AbortController());
  const status = byId("status");
  Object.assign(byId("address"), { href: address(), text: location.origin + address() });
  Object.assign(status, { textContent: "Running …", className: "" });
  showDownloads([]);
  const started = performance.now();
  try {
    const response = await fetch(address({ indent: "true", ...(byId("endpoint").selectedOptions[0].dataset.formats && { omitHeader: "true" }) }), { signal });
    const isText = /json|csv|\/xml/.test(response.headers.get("Content-Type"));
    const text = isText ? await beginningOf(response) : "This is a file. Open the address above to download it.";
    if (!isText) response.body.cancel();
    const count = response.headers.get("X-Total-Count");
    const time = `${Math.round(performance.now() - started)} ms`;
    status.textContent = response.ok ? `${count === null ? "Answered" : `${Number(count).toLocaleString("en")} found`} in ${time}` : `Error ${response.status}`;
    const unknown = response.headers.get("X-Unknown-Fields");
    if (unknown) status.textContent += `. This core has no such field, so fl gave nothing for: ${decodeURIComponent(unknown)}`;
    status.className = response.ok && !unknown ? "" : "failed";
    byId("reply").textContent = response.ok ? text : JSON.parse(text).error.msg;
    const formats = byId("endpoint").selectedOptions[0].dataset.formats ?? "";
    if (Number(count)) showDownloads(formats.split(" ").filter((wt) => wt && wt !== "json"));
  } catch (error) {
    if (!signal.aborted) Object.assign(status, { textContent: `No answer: ${error.message}`, className: "failed" });
  }
}

function choose(chosen) {
  for (const example of examples) example.ariaCurrent = example === chosen ? "true" : null;
  if (chosen) {
    byId("endpoint").value = chosen.dataset.endpoint;
    byId("lines").value = chosen.dataset.lines;
  }
  run();
}

for (const example of examples) {
  example.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    choose(example);
  });
}
byId("console").addEventListener("submit", (event) => {
  event.preventDefault();
  choose(null);
});
byId("lines").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) choose(null);
});
choose(examples[0]);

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

for (const id of ["find", "core"]) byId(id).addEventListener("input", () => showFields(SHOWN_FIELDS));
byId("more").addEventListener("click", () => showFields(Infinity));
showFields(SHOWN_FIELDS);
