// Searches the entries of this file. Stored text is only ever read and written as text.
"use strict";
const [query, found, results, more] = ["query", "found", "results", "more"].map((id) => document.getElementById(id));
const PAGE = 50, SHOWN = 300, LEAD = 80;
const folded = (text) => text.normalize("NFKC").toLowerCase();
let entries, matches = [], terms = [];

function readEntries() {
  return [...document.querySelectorAll("[data-entry]")].map((element, number) => {
    element.id ||= `entry-${number}`;
    const words = element.cloneNode(true);
    words.querySelectorAll("svg, .cites").forEach((part) => part.remove());
    const text = words.textContent.replace(/\s+/g, " ").trim();
    const section = element.closest(".page").querySelector("h1").textContent;
    return { id: element.id, section, text, key: folded(`${element.dataset.entry} ${text}`) };
  });
}

function resultOf({ id, section, text }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const pattern = new RegExp(`(${terms.map((term) => term.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|")})`, "i");
  const start = text.length > SHOWN ? Math.max(text.search(pattern) - LEAD, 0) : 0;
  const excerpt = (start ? "…" : "") + text.slice(start, start + SHOWN) + (start + SHOWN < text.length ? "…" : "");
  const words = make("p"), result = make("li", { className: "card" });
  words.append(...excerpt.split(pattern).map((part, place) => (place % 2 ? make("mark", { textContent: part }) : part)));
  result.append(make("a", { href: `#${id}`, textContent: section }), words);
  return result;
}

function showMore() {
  results.append(...matches.slice(results.children.length, results.children.length + PAGE).map(resultOf));
  more.hidden = results.children.length === matches.length;
}

function search() {
  entries ??= readEntries();
  terms = folded(query.value).split(/\s+/).filter(Boolean);
  matches = terms.length ? entries.filter((entry) => terms.every((term) => entry.key.includes(term))) : [];
  const count = `${matches.length.toLocaleString("en")} ${matches.length === 1 ? "entry" : "entries"}`;
  found.textContent = terms.length ? `${count} in this report with every word.` : "Type in the search box.";
  results.replaceChildren();
  showMore();
  if (location.hash !== "#search") {
    location.hash = "search";
    query.focus();
  }
}

function arrive() {
  const target = document.querySelector(":target");
  const page = target?.closest(".page") ?? document.getElementById("overview");
  for (const link of document.querySelectorAll(".side nav a")) link.ariaCurrent = link.hash === `#${page.id}` ? "page" : null;
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  if (target === page) scrollTo(0, 0);
  else target?.scrollIntoView({ block: "center" });
}

query.hidden = false;
query.addEventListener("input", (event) => event.isComposing || search());
query.addEventListener("compositionend", search);
query.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && search());
more.addEventListener("click", showMore);
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault(); // the address names the section that is shown
  Object.assign(document.querySelector("main"), { tabIndex: -1 }).focus();
});
addEventListener("hashchange", arrive);
addEventListener("load", arrive);
