// The menu entries that are visible now, each with the path that the layout gives it.
const LANDMARK = "nav, [role=navigation], [role=menu], [role=menubar], [role=tree]";
const MENU = /\b((main|side|sub|top|left)?(menu|nav)(bar|s)?|navigation|sidebar|sider|topbar)\b/;
const NOT_MENU = /\b(breadcrumbs?|crumbs|pagination|paginator|pager|filters?|skip|recent|toc|actions|object tools)\b/;
const DATA_ROW = "thead ~ tbody > tr, [role=row]";
const TEXT_INPUT = "input:is([type=text], [type=search], :not([type]))";
const SEARCH_BOX = `form:has(${TEXT_INPUT}):not(:has(li a, nav))`;
const FINDER = /\b(search|jump|switcher|picker|finder|omnibox)\b/;
const ACTIVE = "a[href], button, summary, [role=menuitem], [role=treeitem], [role=link], [role=button], [role=tab]";
const HEADING = "h1, h2, h3, h4, h5, h6, caption, dt, legend, summary, [role=heading]";
const CAPTION = /\b(header|heading|title|caption|label)\b/;
const TOGGLE = "[aria-expanded], [aria-haspopup], [data-toggle], [data-bs-toggle]";
const EXPANDER = /\b(expand\w*|toggler?|caret|arrow|chevron|switcher|twist\w*|hitarea|plus|ocl)\b/;
const PERSON = /\b(user|avatar|profile)\b/;
const FURNITURE = startingWith(CUES.furniture);
const FOLDING = startingWith(CUES.folding, "$");
const ROW_ACTION = startingWith(["\\d+", ...CUES.shortcuts], "$");
const CLOSE = startingWith(CUES.close);
let lastSeen = new WeakMap();

const closable = tab =>
  [...tab.querySelectorAll("button, span, i, a")].find(
    part => CLOSE.test(part.getAttribute("aria-label") ?? part.title) || /\b(close|remove)\b/.test(marks(part)),
  );

function isMenuFrame() {
  const links = [...document.links];
  return (
    window !== top &&
    links.length > 1 &&
    links.filter(a => a.target || document.querySelector("base[target]")).length > links.length / 2
  );
}

// A narrow column of links to different pages, of which one is marked as the present one.
function isSectionList(element) {
  if (element.localName !== "ul" || !element.querySelector(".active, .current, .selected, [aria-current]"))
    return false;
  const { width, height } = box(element);
  const pages = new Set([...element.querySelectorAll("a[href]")].filter(destination).map(link => link.pathname));
  return pages.size > 2 && width < 350 && height > 50;
}

// "menu" for what is marked or named as one, "banner" for the page's header, else null.
function regionKind(element) {
  if (element === document.body) return isMenuFrame() ? "menu" : null;
  if (element.closest(DATA_ROW)) return null; // what drops from a row acts on that row
  if (element.matches(LANDMARK)) return "menu";
  // An aside with fields, within the page, is a panel of its form.
  const beside = element.localName === "aside" && !(element.closest("main") && element.querySelector("label"));
  const named = beside || MENU.test(marks(element)) || isSectionList(element);
  if (!named && !element.matches("header, [role=banner], #header")) return null;
  const { width, height } = box(element);
  if ((width > innerWidth * 0.6 && height > innerHeight * 0.5) || element.querySelector("main, [role=main]"))
    return null;
  if (element.closest("[role=tabpanel], td form, div form, article") || element.closest(DIALOGS)) return null;
  return named ? "menu" : element.closest("main, [role=main]") || window !== top ? null : "banner";
}

// A box for searching or for jumping to a record. What drops from it is data.
const isFinder = element =>
  (element.matches(SEARCH_BOX) ||
    (FINDER.test(marks(element)) && element.querySelector(TEXT_INPUT) && ![...element.querySelectorAll("li")].some(shown))) &&
  box(element).height < 100;

const isOptionPanel = element =>
  MENU.test(marks(element)) &&
  !element.querySelector("a, li") &&
  !!element.querySelector("[type=checkbox] + label, label > [type=checkbox]");

// A link in the middle of a sentence, or one that only scrolls to a heading.
function isIncidental(element) {
  const paragraph = up(element).closest("p");
  const outside = paragraph ? textNodes(paragraph, part => part.matches(ACTIVE)) : [];
  return outside.some(node => /\p{L}/u.test(node.data)) || !!anchorOf(element)?.matches(`a, ${HEADING}`);
}

function barred(element) {
  if (element.matches("[role=toolbar], [role=search], thead, label, body > footer, [role=contentinfo]")) return true;
  if (isFinder(element) || isOptionPanel(element)) return true;
  if (element.matches("a.disabled, a[aria-disabled=true]") && !destination(element)) return true;
  if (element.matches("[role=tab]") && closable(element)) return true;
  if (element.matches("[role=tablist], .nav-tabs") && !up(element).closest(`${LANDMARK}, header, aside`)) return true;
  const named = NOT_MENU.exec(`${marks(element)} ${element.matches(LANDMARK) ? element.ariaLabel?.toLowerCase() : ""}`);
  // An entry's classes often repeat its label, as with "Pending actions".
  const links = named && element.matches("li, a") ? [element, ...element.querySelectorAll("a")].filter(destination) : [];
  if (links.length === 1 && links[0].textContent.toLowerCase().includes(named[0])) return false;
  return !!named && element !== document.body && !element.querySelector(`main, ${LANDMARK}`);
}

// The outermost region around each element, remembered for the length of one reading.
function regions() {
  const known = new Map();
  const find = element => {
    if (!element || element === document.documentElement) return { root: null };
    if (!known.has(element)) {
      const outer = find(up(element));
      const kind = outer.barred || outer.kind === "menu" ? null : regionKind(element);
      known.set(
        element,
        outer.barred || barred(element) ? { ...outer, barred: true } : kind ? { root: element, kind } : outer,
      );
    }
    return known.get(element);
  };
  return find;
}

function candidates(loose) {
  const regionOf = regions(),
    found = new Map();
  const add = (element, part, text) => {
    const region = regionOf(element);
    if (!found.has(element))
      found.set(element, {
        element,
        part,
        texts: [],
        root: region.root ?? document.body,
        region: region.kind ?? "loose",
      });
    found.get(element).texts.push(text);
  };
  const wanted = element => !regionOf(element).barred && (loose || regionOf(element).root) && shown(element);
  for (const node of textNodes(document.body)) {
    const part = up(node);
    if (!wanted(part)) continue;
    const active = above(part, at => at.matches(ACTIVE));
    const block = above(part, at => getComputedStyle(at).display !== "inline");
    add(active ?? (block.querySelector(`${ACTIVE}, ul`) ? part : block), part, node);
  }
  for (const icon of all("a[href], li > button")) {
    const accompanied = [...up(icon).children].some(other => found.get(other)?.texts[0]);
    if (accompanied || textOf(icon) || !wanted(icon)) continue;
    if (destination(icon) || up(icon).matches("li:not(:has(a))")) add(icon, icon, null);
  }
  // A submenu may drop from a mere icon.
  for (const list of all("li > ul, .dropdown > .dropdown-menu")) {
    const row = up(list),
      icon = [...row.children].find(part => part !== list && part.matches("a, button, svg, i, img, span") && shown(part));
    const named = [...found.keys()].some(other => row.contains(other) && !list.contains(other));
    if (!icon || named || !wanted(row) || !list.querySelector("a[href]")) continue;
    add(icon, icon, null);
    found.get(icon).opener = true;
  }
  const inOrder = (a, b) => (a.part.compareDocumentPosition(b.part) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);
  return [...found.values()]
    .sort(inOrder)
    .map(describe)
    .filter(entry => entry.label);
}

// For an icon with no name. The brackets say that the page does not show these words.
function iconName(icon) {
  const words = [up(icon), icon, ...icon.querySelectorAll("*")].map(marks).join(" ");
  return /\b(cogs?|gears?|config\w*|settings?)\b/.test(words) ? "(settings)" : PERSON.test(words) ? "(user)" : "(icon)";
}

function describe(entry) {
  const { element, part, texts } = entry,
    range = document.createRange();
  const written = texts.filter(text => text && trim(text.data));
  if (written.length) range.selectNode(written[0]);
  entry.part = written.length ? up(written[0]) : part;
  entry.box = written.length ? range.getBoundingClientRect() : box(element);
  entry.label = uncounted(texts[0] ? trim(written.map(text => text.data).join(" ")) : nameOf(element));
  if (entry.opener) entry.label ||= iconName(element);
  // A bare "+" opens a menu of things to add. Beside a label, it only unfolds that entry.
  const list = element.nextElementSibling;
  if (tidy(element.textContent) === "+" && element.matches("li > :first-child") && list?.matches("ul, [class*=menu]"))
    entry.label = "+";
  const furniture = !destination(element) && (texts[0] ? FOLDING : FURNITURE).test(entry.label);
  if (furniture || entry.label.length > 80) entry.label = "";
  entry.row = element.closest("tr, li, [role=treeitem]") ?? (element.matches(ACTIVE) ? element : up(element));
  const handled = at => at && at !== entry.root && (at.onclick || at.onmouseover || listening.has(at));
  entry.active =
    element.matches(ACTIVE) ||
    !!entry.opener ||
    getComputedStyle(part).cursor === "pointer" ||
    !!handled(element) ||
    !!handled(up(element));
  entry.heading =
    !!element.closest(HEADING) || (!entry.active && (element.matches("b, strong") || CAPTION.test(marks(element))));
  entry.brand = !!above(
    element,
    at =>
      at !== entry.root &&
      at.contains(element) &&
      at.childElementCount < 4 &&
      /\b(brand|branding|logo)\b/.test(marks(at)),
  );
  entry.brand ||= entry.region === "banner" && (!!element.closest("h1") || /\btitle\b/.test(marks(element)));
  const icon = entry.row.querySelector("img, svg, i");
  entry.icon =
    icon?.getClientRects().length && box(icon).left < entry.box.left && box(icon).top < entry.box.bottom ? icon : null;
  entry.left = entry.icon ? box(icon).left : entry.box.left;
  return entry;
}

// The entry that introduces the block in which this one lies.
function introducer(entry, entries, inside) {
  for (let block = entry.element; block && block !== entry.root; block = up(block)) {
    const around = up(block),
      first = inside.get(around)[0];
    const named =
      block.id &&
      entries.find(
        other =>
          other !== entry &&
          !block.contains(other.element) &&
          other.element.getAttribute("aria-controls") === block.id &&
          other.element.closest("li"),
      );
    if (named) return named;
    const own = !inside.get(block).includes(first) && !first.brand;
    if (own && around.matches("li, details, [role=treeitem]") && (block !== entry.element || around.matches("details")))
      return first;
    for (let before = block.previousElementSibling; before; before = before.previousElementSibling) {
      const there = inside.get(before);
      if (!there) continue;
      const [head] = there,
        alike = before.localName === block.localName && before.classList[0] === block.classList[0];
      if (there.length > 1 || head.brand) {
        if (alike) continue;
        break;
      }
      if (head.heading && !entry.heading && around !== document.body && (!head.active || !alike)) return head;
      if (alike || block === entry.element || block.matches("li, tr")) continue;
      const opens = head.element.matches(TOGGLE) || head.element.parentElement?.matches(".dropdown");
      const below = entry.box.top >= head.box.bottom - 2 && entry.box.left > head.box.left + 4;
      if (
        opens
          ? inside.get(block).every(e => e.box.top > head.box.top + 4 || !around.matches("ul, nav"))
          : below && !destination(head.element)
      )
        return head;
      break;
    }
  }
  return null;
}

// In a flat list, depth shows as aria-level or as indentation.
function indentedUnder(entry, earlier) {
  const level = e => Number(e.element.closest("[aria-level]")?.ariaLevel ?? 0);
  const middle = ({ left, right }) => (left + right) / 2;
  const alike = e => e.element.localName === entry.element.localName;
  const beside = earlier.filter(other => up(other.row) === up(entry.row) && alike(other));
  // Centred labels start at different places without being indented.
  const centred = [entry, ...beside].every(e => Math.abs(middle(e.box) - middle(box(e.row))) <= 2);
  let below = entry;
  for (const other of earlier.toReversed()) {
    if (other.root !== entry.root || other.brand || other.box.bottom > below.box.top + 4) return null;
    if (level(entry) && level(other)) {
      if (level(other) < level(entry)) return other;
    } else if (!centred && beside.includes(other)) {
      const step = Math.min(entry.box.left - other.box.left, entry.left - other.left);
      if (step >= 6 && step < 70) return other;
    }
    below = other;
  }
  return null;
}

function expanderOf(entry, alone) {
  const whole = entry.element.matches("a, button, summary");
  if (whole && entry.element.matches(TOGGLE)) return null;
  const parts = [...entry.row.querySelectorAll("*")].filter(
    part =>
      !part.contains(entry.part) &&
      !(whole && entry.element.contains(part)) &&
      Math.abs(box(part).top - entry.box.top) < 20,
  );
  const marked = parts.find(
    part => EXPANDER.test(marks(part)) || part.matches("[aria-expanded]") || /^[+▸▶►›]$/.test(part.textContent.trim()),
  );
  const bare = alone && parts.includes(entry.icon) && !entry.icon.title && !entry.icon.alt ? entry.icon : null;
  const found = marked ?? bare;
  if (!found || getComputedStyle(found).visibility !== "visible" || !found.getClientRects().length) return null;
  return found.querySelector("img, svg") ?? found;
}

function menus(loose) {
  if (!document.body) return [];
  let entries = candidates(loose);
  entries = entries.filter(
    (e, n) => !(ROW_ACTION.test(e.label) && entries.slice(0, n).some(other => other.row === e.row)),
  );
  entries = entries.filter(e => e.region !== "loose" || e.heading || destination(e.element));
  const inside = new Map();
  for (const entry of entries) {
    for (let at = entry.element; at; at = up(at)) inside.has(at) ? inside.get(at).push(entry) : inside.set(at, [entry]);
  }
  entries.forEach((entry, n) => {
    const head = introducer(entry, entries, inside),
      earlier = entries.slice(0, n);
    entry.head = earlier.includes(head) ? head : null;
    entry.parent =
      indentedUnder(
        entry,
        earlier.filter(other => other.head === entry.head),
      ) ?? entry.head;
    const path = entry.parent?.path ?? [];
    // These headings are no step of a path: a panel's title, a divider inside a submenu, and the page's own title.
    const divider = path.length > 0 && entry.heading && entry.row.matches("li") && inside.get(entry.row).length === 1;
    const title = entry.region === "loose" && entry.element.matches("h1");
    entry.echo = !entry.active && (path.at(-1) === entry.label || divider || title);
    entry.path = entry.echo ? path : [...path, entry.label];
  });
  const parents = new Set(entries.map(entry => entry.parent));
  const hides = e => [...e.row.querySelectorAll("a, li")].some(link => !shown(link)) && inside.get(e.row)?.length === 1;
  // A script may listen for a list's items from above. A version number is only text.
  const listed = e => !e.heading && e.row.matches("li") && !/\d\.\d/.test(e.label);
  const kept = entries.filter(e => !e.echo && (e.active || parents.has(e) || hides(e) || listed(e)));
  const before = lastSeen;
  lastSeen = new WeakMap(kept.map(entry => [entry.element, entry.path.join("\n")]));
  const freshLists = new Set(kept.filter(e => before.get(e.element) !== lastSeen.get(e.element)).map(e => up(e.row)));
  return kept.map(entry => {
    const expander = expanderOf(entry, inside.get(entry.row)?.length === 1);
    return {
      handle: hold(entry.part),
      path: entry.path,
      href: destination(entry.element),
      region: entry.region,
      group: hold(entry.root),
      top: box(entry.root).top,
      expander: expander && hold(expander),
      inert: !entry.active && parents.has(entry) && !entry.row.matches("li"),
      bare: !entry.active && !parents.has(entry) && !hides(entry),
      brand: entry.brand,
      in_tree: entry.row.matches("tr, [role=treeitem]"),
      button: /\b(btn|button)\b/.test(marks(entry.element)) && !entry.element.matches(TOGGLE),
      personal: PERSON.test(`${marks(entry.element)} ${marks(entry.row)}`),
      incidental: isIncidental(entry.element),
      toggle: entry.element.matches(`${TOGGLE}, summary`),
      sends: sends(entry.element),
      submits: submits(entry.element),
      download: entry.element.hasAttribute("download"),
      fresh: freshLists.has(up(entry.row)),
    };
  });
}
