// Searches the entries of this file. Stored text is only ever read and written as text.
"use strict";
const [query, found, results, more] = ["query", "found", "results", "more"].map((id) => document.getElementById(id));
const PAGE = 50, SHOWN = 300, LEAD = 80;
const folded = (text) => text.normalize("NFKC").toLowerCase();
const STOP = new Set(query.dataset.stop.split(" "));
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

// The telling words of a question, cut to their stems. Chinese has no spaces, so it goes by pairs of characters.
function termsOf(question) {
  const words = folded(question).match(/\p{Script=Han}+|(?:(?!\p{Script=Han})[\p{L}\p{N}\p{M}_])+/gu) ?? [];
  const telling = words.filter((word) => !STOP.has(word));
  const pairs = (word) => [...word].slice(1).map((second, place) => [...word][place] + second);
  const stem = (word) => word.replace(/(?<=\p{L}{4})(?:ing|ed|es|e|s)$/u, "");
  return [...new Set((telling.length ? telling : words).flatMap((word) => (/^\p{Script=Han}{2}/u.test(word) ? pairs(word) : stem(word))))];
}

// A rare word counts for more than a common one, and an entry must hold half of the words that the report has at all.
function ranked() {
  const holders = terms.map((term) => entries.filter((entry) => entry.key.includes(term))).filter((some) => some.length);
  const scores = new Map();
  for (const some of holders) {
    for (const entry of some) {
      const { words, weight } = scores.get(entry) ?? { words: 0, weight: 0 };
      scores.set(entry, { words: words + 1, weight: weight + Math.log(1 + entries.length / some.length) });
    }
  }
  const good = [...scores].filter(([, { words }]) => words >= holders.length / 2 && words >= terms.length / 3);
  return good.sort(([a, one], [b, other]) => other.weight - one.weight || a.text.length - b.text.length).map(([entry]) => entry);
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
  terms = termsOf(query.value);
  matches = ranked();
  const count = `${matches.length.toLocaleString("en")} ${matches.length === 1 ? "entry" : "entries"}`;
  found.textContent = terms.length ? `${count} in this report, the closest first.` : "Type in the search box.";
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
