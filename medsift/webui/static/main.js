// Every page works without these scripts. They add autocomplete, keys, and updates in place.
import "./complete.js";
import "./keys.js";
import { fetchPage } from "./live.js";

// The link that `medsift serve` prints has the token after the #, which a browser never sends.
const byToken = document.getElementById("by-token");
if (byToken && location.pathname === "/login" && location.hash.length > 1) {
  byToken.elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", "/login");
  byToken.submit();
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".chip-menu[open]")) menu.open = menu.contains(except);
}

function stepThroughMatches(step) {
  const matches = [...document.querySelectorAll("#text [data-match]")];
  const from = matches.findIndex((match) => match.classList.contains("current"));
  const place = (Math.max(from + step, -1) + matches.length) % matches.length;
  matches[from]?.classList.remove("current");
  matches[place].classList.add("current");
  matches[place].scrollIntoView({ block: "center" });
  document.getElementById("match-place").textContent = `Match ${place + 1} of ${matches.length}: ${matches[place].textContent}`;
}

async function toggleBranch(button) {
  const item = button.closest("li");
  const opens = button.ariaExpanded === "false";
  button.ariaExpanded = opens;
  const children = opens && (await fetchPage(button.dataset.branch)).page.querySelector("#narrower > .tree");
  item.querySelector(".tree")?.remove();
  if (children && button.ariaExpanded === "true") item.append(children);
}

async function loadReasons({ target }) {
  const link = target.open && target.querySelector("[data-reasons]");
  if (!link) return;
  const list = link.closest("ul");
  const loaded = (await fetchPage(link.href)).page.getElementById(list.id);
  if (loaded) list.replaceChildren(...loaded.children);
}

document.addEventListener("toggle", loadReasons, { capture: true });

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  const button = target.closest("button");
  if (button?.dataset.step) stepThroughMatches(Number(button.dataset.step));
  if (button?.dataset.branch) toggleBranch(button);
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest(".chip-menu")?.querySelector("summary").focus();
  closeMenus(null);
});

// Rows of criteria always end in an empty one.
document.addEventListener("input", ({ target }) => {
  const rows = target.closest("[data-rows]");
  if (!rows || !rows.lastElementChild.contains(target) || !target.value) return;
  const row = rows.lastElementChild.cloneNode();
  const input = row.appendChild(target.cloneNode());
  const number = rows.querySelectorAll("input").length + 1;
  Object.assign(input, { id: `${target.name}-${number}`, value: "", ariaLabel: `${rows.dataset.rows} ${number}` });
  rows.append(row);
});
