// Keys and ticks. Each key presses a button of the page, so everything also works without this script.
"use strict";
const matters = [...document.querySelectorAll("[data-matter]")];
const ticksOf = (form) => [...form.elements].filter((element) => element.dataset.key === "x");
const current = () => document.activeElement.closest("[data-matter]");

function moveTo(place) {
  const matter = matters[Math.max(0, Math.min(place, matters.length - 1))];
  matter?.focus({ preventScroll: true });
  matter?.scrollIntoView({ block: "center" });
}

function countTicks(form) {
  const count = ticksOf(form).filter((tick) => tick.checked).length;
  for (const button of form.querySelectorAll("button")) {
    button.disabled = !count;
    button.querySelector("span").textContent = count;
  }
}

function press(key) {
  // Ticked entries are decided together, in place of the one in focus.
  const ticked = current()?.querySelector("[data-key=x]:checked") ?? document.querySelector("[data-key=x]:checked");
  const within = key === "u" ? document : ticked && "ar".includes(key) ? ticked.form : current();
  const control = [...(within?.querySelectorAll("[data-key]") ?? [])].find((each) => each.dataset.key === key);
  control?.click();
  return Boolean(control);
}

function whileWriting(event) {
  if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    event.target.form.querySelector("button").click();
  } else if (event.key === "Escape") {
    event.target.closest("details").open = false;
    event.target.closest("[data-matter]")?.focus();
  }
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("textarea")) return whileWriting(event);
  if (event.target.matches("select, input:not([type=checkbox])")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step) moveTo(matters.indexOf(current()) + step);
  else if (!event.repeat && press(event.key)) event.preventDefault();
  else if (!current() && /^[are1-9]$/.test(event.key)) moveTo(0); // shows what the next press would decide
});

// At once, or the first letters typed would be taken for keys that decide.
for (const fold of document.querySelectorAll("details.reword")) {
  fold.querySelector("summary").addEventListener("click", (event) => {
    event.preventDefault();
    fold.open = !fold.open;
    if (fold.open) fold.querySelector("textarea").focus();
  });
}

for (const form of document.querySelectorAll("form.many")) {
  const all = form.querySelector("[data-all]");
  all.parentElement.hidden = false;
  all.addEventListener("change", () => ticksOf(form).forEach((tick) => (tick.checked = all.checked)));
  addEventListener("change", () => countTicks(form));
  countTicks(form);
}

// A decision loads the page again, and the next entry then stands where the decided one did.
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  const matter = (ticksOf(event.target).find((tick) => tick.checked) ?? event.target).closest("[data-matter]") ?? current();
  if (matter) sessionStorage.setItem("place", matters.indexOf(matter));
});
if (sessionStorage.getItem("place") !== null) moveTo(Number(sessionStorage.getItem("place")));
sessionStorage.removeItem("place");
