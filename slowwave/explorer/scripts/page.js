// What the page offers, leaving out its menus. With a dialog open, only the dialog counts.
const FIELDS =
  "input, select, textarea, [contenteditable=true], [role=textbox], [role=combobox], [role=checkbox], [role=switch]";
const NOT_FIELDS = "[type=hidden], [type=submit], [type=button], [type=reset], [type=image], [role=button]";
const BUTTONS =
  "button, input[type=submit], input[type=button], a[href], a[onclick], [role=button], [role=menuitem], summary";
const TABLES = "table, [role=grid], [role=table], [role=treegrid]";
const TABS = "[role=tab], .nav-tabs a, .tabs a, [data-toggle=tab], [data-bs-toggle=tab]";
const ROW_TEMPLATE = /__\w+__|\{\{|%/; // in the name of a field that is copied for each new line
const FILTERS = /\b(filters?|search|searchbar)\b/;
const SEARCHING = startingWith(CUES.searching, "$");
const MAKING = startingWith(CUES.making, "[.…\\s]*$");
const ALERTS = "[role=alert], [role=status], .alert, .messages li, .messagelist li, .flash, .toast, .errornote, .error";

function labelsOf(field) {
  // What lies inside a drawn list is its present value.
  const labels = [...byIds(field, "aria-labelledby").filter(label => !field.contains(label)), ...(field.labels ?? [])];
  if (labels.length || field.getAttribute("aria-label") || field.closest("th, [role=columnheader]")) return labels;
  // An untied label: the only one near a field that has no other company.
  for (let at = up(field), n = 0; at && n < 5 && !at.matches("form, tbody"); at = up(at), n++) {
    if ([...at.querySelectorAll(FIELDS)].filter(shown).length > 1) break;
    const near =
      at.querySelector("label, legend") ??
      (at.matches("td, dd") && at.closest("form, dl") ? at.previousElementSibling : null);
    if (near && !near.querySelector(FIELDS)) return [near];
  }
  return sharedLabel(field);
}

// The parts of one widget, such as a date and a time, have names that start alike, and one label between them.
function sharedLabel(field) {
  const stem = field.name?.replace(/[_-](\d+|old|from|to)$|\[\d*\]$/, "");
  for (let at = up(field), n = 0; stem && at && n < 6 && !at.matches("form, tr"); at = up(at), n++) {
    if ([...at.querySelectorAll(FIELDS)].some(other => other.name && !other.name.startsWith(stem))) break;
    const free = [...at.querySelectorAll("label, legend")].find(label => !label.control && labelText(label));
    if (free) return [free];
  }
  return [];
}

// A drop-down list that reads "Add…" is a button with a choice of types. Within a form, a choice might submit it.
const isMaker = field =>
  field.localName === "select" && !field.form && field.options.length > 1 && MAKING.test(field.options[0].text);

// A label may go on with a paragraph of help.
function labelText(label) {
  const texts = textNodes(label).filter(
    node => !label.contains(up(node).closest("p, small, .help")) || up(node).closest("p, small, .help") === label,
  );
  return trim(texts.map(node => node.data).join(" ")) || trim(label.textContent);
}

// Radio buttons, and check boxes that share a name but not a value, are the options of one field.
function groupLabel(field) {
  const free = at => [...at.querySelectorAll("legend, label")].find(label => !label.control);
  const others = field.type === "checkbox" && field.name ? [...document.getElementsByName(field.name)] : [];
  const several = others.some(other => other.type === "checkbox" && other.value !== field.value);
  const group = (field.type === "radio" || several) && above(up(field), at => at.matches("form") || free(at));
  return group && !group.matches("form") ? free(group) : null;
}

function isFilter(field) {
  const marked = at => at !== document.body && FILTERS.test(marks(at)) && !at.querySelector(TABLES);
  const searches = button => SEARCHING.test(nameOf(button)) && !sends(button);
  const form = field.closest("form");
  if (field.closest("[role=search], search, [type=search]")) return true;
  // A section of a form that is saved may be about searching, and still hold fields.
  if (form?.matches("[method=post i]")) return !!above(form, marked);
  if (above(field, marked)) return true;
  if (SEARCHING.test(field.closest("fieldset")?.querySelector("legend")?.textContent.trim() ?? "")) return true;
  return !!form && !form.querySelector(TABLES) && [...form.querySelectorAll(BUTTONS)].some(searches);
}

function typeOf(field) {
  if (field.localName === "input") return field.type;
  return field.getAttribute("role") ?? (field.isContentEditable ? "richtext" : field.localName);
}

function valueOf(field, type) {
  if (type === "password") return "";
  if (type === "checkbox" || type === "radio") return String(field.checked ?? field.ariaChecked);
  return tidy(field.localName === "select" ? field.selectedOptions[0]?.text : (field.value ?? field.innerText));
}

function readField(field, labels) {
  const type = typeOf(field);
  const legend = groupLabel(field);
  const own = labels.map(labelText).find(Boolean);
  const hint = trim(field.getAttribute("aria-label") || field.placeholder || field.title);
  const upload = type === "file" && textOf(up(field)).slice(0, 60);
  const starred = label => /\brequired\b/.test(marks(label)) || /\*\s*:?\s*$/.test(label.textContent);
  const described = byIds(field, "aria-describedby").map(part => part.textContent);
  const options = field.localName === "select" ? [...field.options].map(option => option.text) : legend ? [own] : [];
  return {
    handle: hold(field),
    kind: isFilter(field) ? "filter" : "field",
    label: (legend && labelText(legend)) || own || hint || upload || field.name || "",
    name: field.getAttribute("name"),
    type,
    required: !!field.required || field.ariaRequired === "true" || labels.some(starred),
    enabled: !(field.readOnly || field.disabled),
    help: tidy(described.join(" ") || field.closest("[title]")?.title).slice(0, 300),
    options: options
      .map(tidy)
      .filter(text => /[^-\s]/.test(text))
      .slice(0, 40),
    value: valueOf(field, type),
  };
}

// A script's drawing of the hidden list before it. The list itself has the name, the label and the options.
const standsIn = field =>
  field.matches("[role=combobox], [role=textbox], [type=search]") &&
  !!above(field, at => {
    const list = at.previousElementSibling;
    return list?.localName === "select" && !shown(list) && at.querySelectorAll("label, select").length === 0;
  });

function readFields(within, tables) {
  const used = new Set();
  const fields = [];
  for (const field of within(FIELDS, false).filter(field => !field.matches(NOT_FIELDS) && !standsIn(field))) {
    if (isMaker(field)) continue;
    const labels = labelsOf(field);
    // Styled widgets hide the real input, and leave its label or its drop zone in sight.
    const visible = labels.some(shown) || (field.type === "file" && shown(up(field)));
    if (!visible && (!shown(field) || tables.some(table => table.contains(field)))) continue;
    [...labels, groupLabel(field)].forEach(label => used.add(label));
    fields.push(readField(field, labels));
  }
  for (const label of within("label, dt")) {
    if (used.has(label) || label.querySelector(FIELDS) || tables.some(table => table.contains(label))) continue;
    if (label.matches("dt") && label.querySelector("a[href], time")) continue; // an item of a feed
    const value = label.nextElementSibling ? textOf(label.nextElementSibling) : "";
    fields.push({ ...readField(label, [label]), type: "display", enabled: false, value });
  }
  return fields.filter(field => field.label);
}

// Fields that the form holds out of sight, until a choice elsewhere in it calls for them.
function hiddenFields(within, fields) {
  const seen = fields.filter(field => field.kind === "field").map(field => held[field.handle].deref());
  const form = seen.length && (seen[0].form ?? above(seen[0], at => seen.every(field => at.contains(field))));
  if (!form || form === document.body) return [];
  const apart = field => field.closest(`dialog, ${DIALOGS}, template`) !== seen[0].closest(`dialog, ${DIALOGS}`);
  return within(FIELDS, false)
    .filter(field => form.contains(field) && !seen.includes(field) && !field.matches(NOT_FIELDS) && !apart(field))
    .map(field => [field, field.labels?.length ? [...field.labels] : sharedLabel(field)])
    .filter(([field, labels]) => labels.length && !shown(field) && !ROW_TEMPLATE.test(field.name ?? ""))
    .map(([field, labels]) => readField(field, labels))
    .filter(field => field.kind === "field" && field.label)
    .map(field => ({ ...field, kind: "hidden", required: false }));
}

function cellText(cell) {
  const input = cell.querySelector("input:not([type=hidden], [type=checkbox], [type=password])");
  const full = [...cell.querySelectorAll("*")].some(part => ORNAMENT.test(marks(part))) && tidy(cell.innerText);
  return (
    textNodes(cell).length
      ? tidy(
          textNodes(cell)
            .map(node => node.data)
            .join(" "),
        )
      : full || tidy(input?.value || cell.querySelector("img[alt]")?.alt)
  ).slice(0, 500);
}

const cells = row => [...row.children].filter(cell => cell.checkVisibility());
const spread = (row, read) => cells(row).flatMap(cell => [read(cell), ...Array((cell.colSpan || 1) - 1).fill("")]);
const rowsOf = table =>
  [...table.querySelectorAll("tr, [role=row]")].filter(row => row.closest(TABLES) === table && row.checkVisibility());
const headerOf = table =>
  rowsOf(table).find(row => row.closest("thead") || cells(row).every(cell => cell.matches("th, [role=columnheader]")));

function readTables(found, most) {
  const headed = table => !!headerOf(table) && cells(headerOf(table)).some(cell => shown(cell) && textOf(cell));
  // A header that stays in view is often a table of its own, just above the one with the rows.
  const continues = (table, next) =>
    next && !headed(next) && Math.abs(box(next).left - box(table).left) < 5 && box(next).top - box(table).bottom < 20;
  const tables = [];
  for (let n = 0; n < found.length; n++) {
    const header = headerOf(found[n]);
    if (!header || !cells(header).some(shown)) continue;
    const table = readTable(found[n], header, most);
    tables.push(!table.count && continues(found[n], found[n + 1]) ? readTable(found[++n], header, most) : table);
  }
  return tables;
}

function readTable(table, header, most) {
  const columns = spread(header, textOf);
  const body = rowsOf(table).filter(
    row => row !== header && !row.closest("thead, tfoot") && cells(row).length >= Math.min(2, columns.length),
  );
  return {
    elements: [table, header.closest(TABLES)],
    handle: hold(table),
    columns,
    count: body.length,
    rows: body.slice(0, most).map(row => {
      const link = [...row.querySelectorAll("a[href]")].find(a => shown(a) && textOf(a) && destination(a) && !sends(a));
      const cell = cells(row).find(cellText) ?? row;
      return {
        cells: spread(row, cellText),
        handle: hold(link ?? cell),
        href: link ? destination(link) : null,
        link: link ? textOf(link) : null,
      };
    }),
  };
}

function titleOf(within) {
  const heading = selector => within(selector).map(textOf).find(Boolean);
  // A heading that the window's title repeats names the page, wherever it lies; the site's own name ends that title.
  const named =
    !topDialog() &&
    all("h1")
      .map(textOf)
      .find(text => text && tidy(document.title).startsWith(`${text} `));
  const workspace = all("[role=tab]")
    .filter(tab => shown(tab) && closable(tab) && selected(tab))
    .map(textOf)[0];
  return workspace || heading("h1") || named || heading("h2, [role=heading], .modal-title") || heading("h3, h4") || "";
}

const selected = tab =>
  tab.ariaSelected === "true" || [tab, up(tab)].some(at => /\b(active|selected|current)\b/.test(marks(at)));

function page(mostRows) {
  if (!document.body) return null;
  const dialog = topDialog(),
    regionOf = regions();
  const within = (selector, visible = true) =>
    all(selector, dialog ?? document).filter(
      e =>
        (dialog || !regionOf(e).root || e.closest("[role=toolbar], [id*=filter], main [role=menu]")) &&
        (!visible || shown(e)),
    );
  const tables = readTables(within(TABLES), mostRows);
  const grids = tables.flatMap(table => table.elements);
  const fields = readFields(within, grids);
  const tabs = within(TABS).filter(
    tab => !closable(tab) && !tab.matches(".dropdown-toggle, [aria-haspopup], .dropdown-menu *"),
  );
  const buttons = within(BUTTONS).filter(
    b => !tabs.includes(b) && !b.closest("[role=tab]") && !grids.some(grid => grid.contains(b)),
  );
  const texts = dialog
    ? textNodes(dialog)
    : regionOf(document.body).root
      ? []
      : textNodes(document.body, element => regionOf(element).root);
  const hidden = element => above(element, at => at !== document.body && /\b(breadcrumbs?|skip)\b/.test(marks(at)));
  return {
    url: location.href,
    document_title: tidy(document.title),
    title: titleOf(within),
    dialog: !!dialog,
    text: tidy(texts.map(node => node.data).join(" ")).slice(0, 20000),
    alerts: all(ALERTS)
      .filter(shown)
      .map(alert => tidy(alert.innerText).slice(0, 300))
      .filter(Boolean),
    charts: within("canvas, svg").filter(chart => box(chart).width > 250 && box(chart).height > 120).length,
    tables: tables.map(({ elements, ...table }) => table),
    closers: dialog ? [] : all("[role=tab]").filter(shown).map(closable).filter(Boolean).map(hold),
    controls: [
      ...fields,
      ...hiddenFields(within, fields),
      ...within("select", false)
        .filter(list => isMaker(list) && shown(up(list)))
        .map(list => ({ handle: hold(list), kind: "button", label: tidy(list.options[0].text), opens: "list" })),
      ...tabs.map(tab => ({
        handle: hold(tab),
        kind: "tab",
        label: uncounted(nameOf(tab)),
        selected: selected(tab),
        href: destination(tab),
      })),
      ...buttons
        .filter(button => !hidden(button))
        .map(button => ({
          handle: hold(button),
          label: uncounted(nameOf(button)),
          href: destination(button),
          sends: sends(button),
          submits: submits(button),
          kind:
            destination(button) && !/\b(btn|button|addlink)\b/.test(marks(button))
              ? button.closest("[id*=filter], [class*=filter]")
                ? "choice"
                : "link"
              : "button",
          enabled: !button.disabled && button.ariaDisabled !== "true" && !button.closest(".disabled"),
          opens: button.matches(
            "[aria-haspopup=dialog], [data-toggle=modal], [data-bs-toggle=modal], [data-a11y-dialog-show], [command=show-modal]",
          )
            ? "dialog"
            : button.matches("details:not([open]) > summary, [aria-expanded=false]:not([aria-haspopup], [data-toggle=dropdown], [data-bs-toggle=dropdown])")
              ? "section"
              : button.matches("[aria-haspopup], [aria-expanded=false]")
                ? "menu"
                : null,
        })),
    ].filter(control => control.label),
  };
}

const links = () => all("a[href]").map(destination).filter(Boolean);

// Every visible input and button, for logging in: a login form may lie in a header or a dialog.
function loginForm() {
  const root = topDialog()?.querySelector("input") ? topDialog() : document;
  const inputs = all("input", root).filter(input => shown(input) && !input.readOnly && !input.disabled);
  return {
    inputs: inputs
      .filter(input => /^(text|email|tel|password)$/.test(input.type))
      .map(input => ({
        handle: hold(input),
        type: input.type,
        empty: !input.value,
        about: `${readField(input, labelsOf(input)).label} ${input.name} ${input.id} ${input.autocomplete}`,
      })),
    buttons: all(BUTTONS, root)
      .filter(shown)
      .map(button => ({ handle: hold(button), label: nameOf(button) })),
  };
}

// The smallest visible element that shows exactly this text: a suggestion under an input, say.
function withText(text) {
  const matches = all("[role=option], li, a, td, div, span").filter(
    e => e.childElementCount < 4 && shown(e) && textOf(e).toLowerCase() === text.toLowerCase(),
  );
  const floating = matches.filter(e =>
    e.closest("[role=listbox], [role=menu], [class*=dropdown], [class*=suggest], [class*=autocomplete]"),
  );
  return floating.length ? hold(floating.at(-1)) : null;
}
