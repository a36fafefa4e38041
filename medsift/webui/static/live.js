// Forms and links with data-live fetch the page that they lead to, and swap in its data-region elements.
const TYPING_PAUSE = 350;
let latest = 0;
let timer;

export async function fetchPage(address, options) {
  const response = await fetch(address, options);
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

function announce(text) {
  document.getElementById("announcer").textContent = text ?? "";
}

// `plainly` does the same without a script, so that an error or the sign-in form shows as a whole page.
async function update(address, options, plainly, focusId) {
  const ticket = ++latest;
  const { response, page } = await fetchPage(address, options).catch(() => ({}));
  if (ticket !== latest) return;
  if (!response?.ok) return plainly();
  const focused = document.activeElement;
  const regions = [...document.querySelectorAll("[data-region]")];
  if (regions.some((region) => !page.getElementById(region.id))) return location.assign(response.url);
  for (const region of regions) region.replaceWith(page.getElementById(region.id));
  history.replaceState(null, "", response.url);
  if (focusId || !focused.isConnected) {
    const home = regions.find((region) => region.contains(focused));
    const next = document.getElementById(focusId || focused.id) ?? document.getElementById(home?.id);
    next?.focus({ preventScroll: true });
  }
  announce(document.querySelector("[data-announce]")?.textContent);
}

function send(form, submitter) {
  const fields = [...new FormData(form, submitter)];
  const action = form.getAttribute("action");
  if (form.method === "post") {
    const plainly = () => {
      delete form.dataset.live;
      form.requestSubmit(submitter);
    };
    return update(action, { method: "POST", body: new URLSearchParams(fields) }, plainly);
  }
  const address = `${action}?${new URLSearchParams(fields.filter(([, value]) => value))}`;
  return update(address, {}, () => location.assign(address));
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.live) return;
  event.preventDefault();
  clearTimeout(timer);
  send(event.target, event.submitter);
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.dataset.live !== "input") return;
  clearTimeout(timer);
  timer = setTimeout(() => send(target.form), target.type === "text" ? TYPING_PAUSE : 0);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-live]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  update(link.href, {}, () => location.assign(link.href), link.hash.slice(1));
});
