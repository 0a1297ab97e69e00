"use strict";
// Text reaches the page through text nodes alone. Nothing here parses a string as markup.
const views = {}, blocks = new Map(), main = document.querySelector("main"), dialog = document.querySelector("dialog");
let index;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(child => child != null && child !== false));
  return element;
}
const h = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const address = (...parts) => "#" + parts.map(encodeURIComponent).join("/");
const link = (text, ...parts) => h("a", { href: address(...parts) }, text);
const faint = (...text) => h("span", { class: "faint" }, text);
const note = (...text) => h("p", { class: "faint" }, text);
const number = value => (value == null ? "" : value.toLocaleString("en"));
const fixed = digits => value => (value == null ? "" : value.toFixed(digits).replace("-", "−"));
const joined = (items, separator = ", ") => items.flatMap((item, n) => (n ? [separator, item] : [item]));
const card = (title, ...content) => h("section", { class: "card" }, h("div", { class: "top" }, h("h2", {}, title)), content);
const missing = text => [h("h1", {}, "Not here"), h("p", {}, text)];

function block(name) {
  if (!blocks.has(name)) {
    const text = document.getElementById("data-" + name)?.textContent;
    const bytes = text && Uint8Array.from(atob(text), character => character.charCodeAt(0));
    const unpacked = bytes && new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    blocks.set(name, unpacked ? new Response(unpacked).json() : Promise.resolve(null));
  }
  return blocks.get(name);
}

function download(name, rows) {
  const cell = value => {
    const text = typeof value === "string" && /^\s*[=+\-@]|^[\t\r]/.test(value) ? "'" + value : String(value ?? "");
    return `"${text.replaceAll('"', '""')}"`;
  };
  const file = new Blob(["\ufeff", rows.map(row => row.map(cell).join(",") + "\r\n").join("")], { type: "text/csv" });
  const anchor = h("a", { href: URL.createObjectURL(file), download: name.replace(/[^\p{L}\p{N}]+/gu, "-") + ".csv" });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 10000);
}

// A column has a name, a value for each row, and perhaps a way to show that. One with no value is not exported.
function tableCard(title, columns, rows, { first = 10, footer, name = title } = {}) {
  let shown = first;
  const body = h("tbody"), valued = columns.filter(column => column.value);
  const more = h("button", { class: "link more", onclick: () => { shown += 100; draw(); } });
  const numeric = column => column.value && rows.some(row => typeof column.value(row) === "number");
  const kinds = columns.map(column => (numeric(column) ? "number" : null));
  function draw() {
    body.replaceChildren(...rows.slice(0, shown).map(row => h("tr", {}, columns.map((column, n) => {
      const value = column.value?.(row);
      return !column.hidden && h("td", { class: kinds[n] }, column.show ? column.show(value, row) : kinds[n] ? number(value) : value);
    }))));
    more.textContent = `Show more (${number(Math.max(0, rows.length - shown))} left)`;
    more.hidden = shown >= rows.length;
  }
  const heads = columns.map((column, n) => !column.hidden && h("th", { class: kinds[n], scope: "col", title: column.hint },
    !kinds[n] ? column.name : h("button", { onclick: () => {
      rows = rows.toSorted((a, b) => (column.value(b) ?? -1e9) - (column.value(a) ?? -1e9));
      heads.forEach(head => head && head.removeAttribute("aria-sort"));
      heads[n].setAttribute("aria-sort", "descending");
      draw();
    } }, column.name)));
  const save = () => download(name, [valued.map(c => c.name), ...rows.map(row => valued.map(c => c.value(row)))]);
  draw();
  const section = card(title, h("div", { class: "scroll" }, h("table", {}, h("thead", {}, h("tr", {}, heads)), body)), more, footer);
  section.firstChild.append(h("button", { class: "csv", "aria-label": `Download ${name} as CSV`, onclick: save }, "CSV"));
  return section;
}

// Each span is a first and a last token, counted from 1.
async function quotation(sentence, ...spans) {
  const size = index.block[1], [name, text] = (await block(`sentences-${Math.floor(sentence / size)}`))[sentence % size];
  const parts = text.split(/([ \x1f])/).map(part => (part === "\x1f" ? "" : part)), nodes = [];
  for (let n = 0; n < parts.length; n++) {
    const which = spans.findIndex(([start]) => 2 * (start - 1) === n);
    const end = which < 0 ? n : 2 * (spans[which][1] - 1), words = parts.slice(n, end + 1).join("");
    nodes.push(which < 0 ? words : h("mark", { class: which ? "second" : null }, words));
    n = end;
  }
  return h("blockquote", {}, nodes, h("cite", {}, name));
}
const wordsQuoted = ([sentence, ...tokens]) => quotation(sentence, ...tokens.map(token => [token, token]));

function opener(label, title, content) {
  return h("button", { class: "link", "aria-label": `${label}: sentences for ${title}`, onclick: async () => {
    const close = h("button", { onclick: () => dialog.close() }, "Close");
    dialog.replaceChildren(h("div", { class: "top" }, h("h2", {}, title), close), ...(await Promise.all(content())));
    dialog.showModal();
  } }, label);
}

function filterBox(label, redraw) {
  return h("input", { type: "search", "aria-label": label, placeholder: label, oninput: event => redraw(event.target.value.trim().toLowerCase()) });
}
