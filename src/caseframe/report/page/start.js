const search = document.querySelector("form[role=search]"), [box, results] = search.children;
let visit = 0;

function go(...parts) {
  location.hash = address(...parts);
}

async function route(event) {
  const home = index.groups ? "comparison" : "overview", mine = ++visit;
  const [name, ...parts] = location.hash.slice(1).split("/").map(part => new URLSearchParams("a=" + part).get("a"));
  const known = Object.hasOwn(views, name) && !index.groups, content = await views[known ? name : home](...parts);
  if (mine !== visit) return;
  dialog.close();
  main.replaceChildren();
  filled(main, {}, [content]);
  document.title = `${main.querySelector("h1").firstChild.textContent} · caseframe`;
  const section = { frame: "frames", relation: "relations", entity: "relations" }[name] ?? (known ? name : home);
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === "#" + section ? "page" : null;
  if (event) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

async function suggest() {
  const typed = box.value.trim().toLowerCase().normalize("NFC");
  const lemmas = new Set((await block("forms")).filter(([form]) => form === typed).map(([, lemma]) => lemma)).add(typed);
  const found = typed ? [...index.words.filter(([word]) => lemmas.has(word)).sort((a, b) => (b[0] === typed) - (a[0] === typed)),
    ...index.words.filter(([word]) => !lemmas.has(word) && (word.startsWith(typed) || word.includes(" " + typed)))] : [];
  results.replaceChildren(...found.slice(0, 10).map(([word, verb, count]) =>
    h("li", {}, h("a", { href: address(kindOf(verb), word), onmousedown: event => event.preventDefault(), onclick: () => main.focus() }, word, faint(`${kindOf(verb)} · ${number(count)}`)))));
  if (typed && !found.length) results.append(h("li", { class: "faint" }, "No such verb or noun in the report."));
}

box.addEventListener("input", suggest);
search.addEventListener("submit", event => event.preventDefault());
search.addEventListener("keydown", async event => {
  const stops = [box, ...results.querySelectorAll("a")], step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
  if (step || (event.key === "Enter" && event.target === box)) event.preventDefault();
  if (event.key === "Enter" && event.target === box) await suggest().then(() => results.querySelector("a")?.click());
});
addEventListener("keydown", event => {
  if (event.key === "/" && !event.target.matches("input, select") && !search.hidden) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});
// In a notebook's frame, a link would lead to the notebook's own address.
addEventListener("click", event => {
  const target = event.target.closest?.("a[href^='#']");
  if (target && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    location.hash = target.getAttribute("href");
  }
});
document.getElementById("theme").addEventListener("click", () => {
  const { style } = document.documentElement, dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});

block("index").then(data => {
  index = data;
  const has = name => document.getElementById("data-" + name);
  const tabs = index.groups ? { comparison: "Comparison" }
    : { overview: "Overview", pair: "Side by side", map: "Map", frames: has("frames") && "Frames", relations: has("relations") && "Relations" };
  filled(document.querySelector("nav"), {}, Object.entries(tabs).map(([name, label]) => label && link(label, name)));
  search.hidden = Boolean(index.groups);
  addEventListener("hashchange", route);
  route();
});
