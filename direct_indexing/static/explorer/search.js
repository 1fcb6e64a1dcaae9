// Comforts for the search form, which works without them: it completes organisations' names, and keeps addresses short.

const PAUSE_MILLISECONDS = 150;

function completeNames(input) {
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => offerNames(input), PAUSE_MILLISECONDS);
  });
}

async function offerNames(input) {
  const typed = input.value.trim();
  if (typed.length < 2) return;
  const parameters = new URLSearchParams({ kind: "organisation", q: typed });
  const reply = await fetch(`${input.dataset.suggest}?${parameters}`).catch(() => null);
  if (!reply?.ok) return;
  const { suggestions } = await reply.json();
  // A slow reply may be for what has been typed over since.
  if (input.value.trim() !== typed) return;
  input.list.replaceChildren(...suggestions.map(optionFor));
}

function optionFor({ code, name, matched }) {
  // The browser shows only the options that hold what was typed.
  const label = matched && matched !== name && matched !== code ? `${name} (${matched})` : name;
  return new Option(label, code ?? name);
}

function dropEmptyFields({ formData }) {
  for (const [name, value] of [...formData]) {
    if (value === "") formData.delete(name);
  }
}

document.querySelectorAll("input[data-suggest]").forEach(completeNames);
document.querySelector("form[role=search]").addEventListener("formdata", dropEmptyFields);
