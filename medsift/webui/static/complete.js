// Concept autocomplete for inputs with data-complete, as an ARIA combobox.
const list = Object.assign(document.createElement("ul"), { id: "completions", role: "listbox", ariaLabel: "Concepts" });
let input, completions, place;
let latest = 0;

function span(className, textContent = "") {
  return Object.assign(document.createElement("span"), { className, textContent });
}

function close() {
  latest++;
  list.remove();
  if (!input) return;
  input.ariaExpanded = false;
  input.removeAttribute("aria-controls");
  input.removeAttribute("aria-activedescendant");
}

function open() {
  place = -1;
  list.replaceChildren(
    ...completions.map(({ text, term }, at) => {
      const option = Object.assign(document.createElement("li"), { id: `completion-${at}`, role: "option" });
      const concept = term.name.toLowerCase() === text.toLowerCase() ? "" : term.name;
      option.append(span(`dot ${term.type}`), text, span("muted", concept), span("count push", term.documents.toLocaleString("en")));
      option.addEventListener("click", () => choose(at));
      return option;
    }),
  );
  input.after(list);
  input.ariaExpanded = true;
  input.setAttribute("aria-controls", list.id);
}

function choose(at) {
  // The server counts characters, and JavaScript counts UTF-16 units.
  input.value = [...input.value].slice(0, completions[at].start).join("") + completions[at].text;
  close();
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function move(step) {
  list.children[place]?.removeAttribute("aria-selected");
  place = (Math.max(place + step, -1) + completions.length) % completions.length;
  list.children[place].ariaSelected = true;
  input.setAttribute("aria-activedescendant", list.children[place].id);
}

for (const each of document.querySelectorAll("[data-complete]")) {
  Object.assign(each, { role: "combobox", ariaExpanded: false, ariaAutoComplete: "list" });
}

document.addEventListener("input", async ({ target, isTrusted }) => {
  if (!isTrusted || !target.matches("[data-complete]")) return;
  input = target;
  if (input.value.trim().length < 2 || input.selectionStart < input.value.length) return close();
  const ticket = ++latest;
  const response = await fetch(`/api/complete?${new URLSearchParams({ q: input.value })}`).catch(() => null);
  const found = response?.ok ? (await response.json()).completions : [];
  if (ticket !== latest) return;
  close();
  completions = found;
  if (found.length) open();
});

document.addEventListener("keydown", (event) => {
  if (event.target !== input) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (list.isConnected && (step || (event.key === "Enter" && place >= 0))) {
    event.preventDefault();
    step ? move(step) : choose(place);
  } else if (event.key === "Escape" || event.key === "Enter") close();
});

document.addEventListener("focusout", ({ target }) => target === input && close());
list.addEventListener("mousedown", (event) => event.preventDefault()); // the input keeps the focus
