// One key presses the element whose data-key it is. They can be turned off, since speech input types letters too.
const choice = document.getElementById("use-keys");

if (choice) {
  choice.checked = localStorage.getItem("keys") !== "off";
  choice.addEventListener("change", () => localStorage.setItem("keys", choice.checked ? "on" : "off"));
  document.addEventListener("keydown", (event) => {
    if (event.target.matches("textarea")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    // A key that is held down would decide patients whom nobody has read.
    if (!choice.checked || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const element = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === event.key.toLowerCase());
    if (!element) return;
    event.preventDefault();
    element.matches("textarea") ? element.focus() : element.click();
  });
}
