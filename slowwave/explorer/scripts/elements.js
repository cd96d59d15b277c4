// What is visible, what it is called, and handles by which Python acts on it.
const held = [];
const handles = new WeakMap();
function hold(element) {
  if (!handles.has(element)) handles.set(element, held.push(new WeakRef(element)) - 1);
  return handles.get(element);
}

const up = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host ?? null;
const box = element => element.getBoundingClientRect();
const tidy = text =>
  (text ?? "")
    .replace(/[\u200b\ue000-\uf8ff]/g, "")
    .replace(/\s+/g, " ")
    .trim();

// The words of an element's id and classes. Few differ, and every element is asked.
const spelled = new Map();
function marks(element) {
  const written = `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;
  if (!spelled.has(written))
    spelled.set(
      written,
      written
        .replace(/([a-z])([A-Z])/g, "$1 $2")
        .toLowerCase()
        .replace(/[^a-z]+/g, " "),
    );
  return spelled.get(written);
}

function above(element, test) {
  for (let at = element; at; at = up(at)) if (test(at)) return at;
  return null;
}

function all(selector, root = document) {
  const found = [],
    elements = root.querySelectorAll("*");
  if (!Array.prototype.some.call(elements, element => element.shadowRoot)) return [...root.querySelectorAll(selector)];
  for (const element of elements) {
    if (element.matches(selector)) found.push(element);
    if (element.shadowRoot) found.push(...all(selector, element.shadowRoot));
  }
  return found;
}

function shown(element) {
  if (element.localName === "slot") return shown(up(element));
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const own = box(element);
  if (own.width < 2 || own.height < 2 || own.right + scrollX < -50) return false;
  for (let at = up(element); at && at !== document.body; at = up(at)) {
    if ((at.clientHeight < 2 || at.clientWidth < 2) && /hidden|clip|auto/.test(getComputedStyle(at).overflow))
      return false;
  }
  return true;
}

const ORNAMENT = /\b(badge|count|counter|material icons|material symbols|sr only|visually ?hidden|tooltip)\b/;
const isOrnament = element =>
  ORNAMENT.test(marks(element)) &&
  !element.matches("a, button, li, td, th") &&
  !element.querySelector("a, button, input");

function textNodes(root, skips = () => false, found = []) {
  const children =
    root.localName === "slot" ? root.assignedNodes({ flatten: true }) : (root.shadowRoot ?? root).childNodes;
  for (const node of children) {
    if (node.nodeType === Node.TEXT_NODE) {
      if (node.data.trim()) found.push(node);
    } else if (node.nodeType === Node.ELEMENT_NODE && !node.matches("script, style, svg, select, textarea, kbd")) {
      const drawn = node.checkVisibility() || getComputedStyle(node).display === "contents";
      if (drawn && !isOrnament(node) && !skips(node)) textNodes(node, skips, found);
    }
  }
  return found;
}

const trim = text =>
  tidy(text)
    .replace(/^[×▸▾▶▼►›»+\-–−•·\s]+|[▸▾▶▼►▲›»×¶:：*\s]+$/g, "")
    .slice(0, 200);
const uncounted = label => label.replace(/\s*[(（][\d/+]+[)）]$/, "");
const textOf = element =>
  trim(
    textNodes(element)
      .map(node => node.data)
      .join(" "),
  );
const byIds = (element, attribute) =>
  (element.getAttribute(attribute) ?? "")
    .split(/\s+/)
    .map(id => id && document.getElementById(id))
    .filter(Boolean);
const nameOf = element =>
  textOf(element) ||
  trim(
    element.getAttribute("aria-label") ||
      element.title ||
      (element.localName === "input" && element.value) ||
      element.querySelector("img[alt]")?.alt ||
      element.textContent,
  );

// The place on this page that a link names.
function anchorOf(element) {
  const written = element.closest("a[href^='#']")?.getAttribute("href").slice(1);
  return written ? (document.getElementById(written) ?? document.anchors.namedItem(written)) : null;
}

function destination(element) {
  const written = element.closest("a[href]")?.getAttribute("href")?.trim();
  if (!written || /^(javascript:|#!?$)/i.test(written)) return null;
  return anchorOf(element) ? null : (URL.parse(written, document.baseURI)?.href ?? null);
}

// Markup that says a click would send something.
function sends(element) {
  const method = element.getAttribute("data-method") ?? element.getAttribute("data-turbo-method") ?? "get";
  if (method.toLowerCase() !== "get" || element.matches("[hx-post], [hx-put], [hx-patch], [hx-delete]")) return true;
  if (element.matches("[data-confirm], [data-turbo-confirm], [hx-confirm]")) return true;
  return element.type === "submit" && element.form?.getAttribute("method")?.toLowerCase() === "post";
}

// Even by GET, a form that is submitted may be logged or acted on.
const submits = element => !!element.form && /^(submit|image)$/.test(element.type);

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true], .modal";
function topDialog() {
  const open = all(DIALOGS).filter(
    d =>
      !d.closest("nav, [role=navigation], [aria-hidden=true]") &&
      (textNodes(d).some(t => shown(up(t))) || all("iframe", d).some(shown)),
  );
  const height = d => Number(getComputedStyle(d).zIndex) || 0;
  return (
    open
      .filter(d => !open.some(other => other !== d && other.contains(d)))
      .sort((a, b) => height(a) - height(b))
      .pop() ?? null
  );
}
