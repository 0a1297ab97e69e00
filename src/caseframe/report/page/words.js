const kindOf = verb => (verb ? "verb" : "noun");
let owners;
const ownerOf = (word, verb) => (owners ??= new Map(index.words.map(([w, v], n) => [kindOf(v) + w, n]))).get(kindOf(verb) + word);
const wordLink = (word, verb) => (ownerOf(word, verb) == null ? word : link(word, kindOf(verb), word));
const wordChip = (word, verb, attributes) => h(ownerOf(word, verb) == null ? "span" : "a",
  { class: "chip", href: address(kindOf(verb), word), ...attributes }, word);
const detailsOf = async owner => (await block(`words-${Math.floor(owner / index.block[0])}`))[owner % index.block[0]];

function slotTitle(slot, governs, word) {
  if (slot.endsWith("?")) return `${slotTitle(slot.slice(0, -1), governs, word)} (negated, or not stated as fact)`;
  if (slot[0] !== " ") return governs ? `${slot}s of ${word}` : `${word} as ${slot} of`;
  return governs ? `${word}${slot.trimEnd()} …` : `…${slot.trimEnd()} ${word}`;
}
const fillerLink = (word, slot, governs) => (slot === "adjective" ? word : wordLink(word, !governs));
const sentencesOf = (title, [, count, , , places]) => opener(number(count), title, () =>
  [...places.map(wordsQuoted), ...(count > places.length ? [note(`${places.length} of ${number(count)} uses.`)] : [])]);
const fillerTitle = (heading, filler) => (heading.includes("…") ? heading.replace("…", () => filler) : `${heading}: ${filler}`);

async function wordView(verb, word) {
  const owner = ownerOf(word, verb);
  if (owner == null) return missing(`The report has no ${kindOf(verb)} “${word}”. The overview says what it leaves out.`);
  const { slots = [], similar = [], unseen = {}, senses } = await detailsOf(owner);
  const entity = !verb && (await block("relations"))?.facts.flatMap(fact => [fact[0], fact[2]]).find(name => name.toLowerCase() === word);
  const cards = slots.map(([slot, governs, total, fillers]) => {
    const title = slotTitle(slot, governs, word), novel = governs === verb && Object.hasOwn(unseen, slot) ? unseen[slot] : [];
    return tableCard([title, " ", faint(number(total))], [
      { name: "Word", value: row => row[0], show: value => fillerLink(value, slot, governs) },
      { name: "Count", value: row => row[1], show: (_, row) => sentencesOf(fillerTitle(title, row[0]), row) },
      { name: "logDice", value: row => row[2], show: fixed(1), hint: "How strongly the two go together in the corpus: at most 14" },
      { name: "Score", value: row => row[3], show: fixed(1), hint: "How plausible the model finds the pair: higher is more" },
    ], fillers, { name: title, footer: novel.length > 0 && h("div", { class: "chips" }, faint("Plausible, but never seen:"),
      novel.map(([other, score]) => wordChip(index.words[other][0], !verb, { class: "chip unseen", title: `Score ${score}` }))) });
  });
  return [
    h("h1", {}, word, " ", h("small", {}, `${kindOf(verb)}, in ${number(index.words[owner][2])} pairs`)),
    similar.length > 0 && h("div", { class: "chips" }, faint("Similar:"), similar.map(([other, cosine]) => wordChip(index.words[other][0], verb, { title: `Cosine ${cosine}` }))),
    h("div", { class: "chips" }, faint("See also:"), joined([
        link("side by side", "pair", kindOf(verb), word, similar.length ? index.words[similar[0][0]][0] : ""),
        verb && link("on the map", "map", word), ownerOf(word, !verb) != null && link(`the ${kindOf(!verb)}`, kindOf(!verb), word),
        entity && link("its facts", "entity", entity)].filter(Boolean), "·")),
    cards.length ? [note("A count opens its sentences."), h("div", { class: "grid" }, cards)] : note("This word is too rare for its pairs to fit in the report."),
    senses && await sensesCard(word, senses),
  ];
}
views.verb = word => wordView(true, word);
views.noun = word => wordView(false, word);

views.pair = async (kind = "verb", ...given) => {
  const verb = kind === "verb", common = index.words.filter(word => word[1] === verb).map(word => word[0]);
  const forms = new Map(await block("forms")), lemma = word => (ownerOf(word, verb) == null ? forms.get(word) ?? word : word);
  const words = [0, 1].map(n => lemma(given[n] || common.filter(word => word !== given[0])[n + 1] || common[0] || ""));
  const choice = h("select", { "aria-label": "Kind of word", onchange: () => go("pair", choice.value) },
    ["verb", "noun"].map(name => h("option", { selected: name === kind ? "" : null }, name)));
  const boxes = words.map((word, n) => h("input", { value: word, size: 12, list: "common", "aria-label": `Word ${n + 1}`,
    onchange: () => go("pair", kind, ...boxes.map(box => box.value.trim().toLowerCase())) }));
  const top = [h("h1", {}, "Side by side"), h("div", { class: "controls" }, choice, boxes[0], "and", boxes[1],
    h("datalist", { id: "common" }, common.slice(0, 1000).map(word => h("option", { value: word }))))];
  const absent = words.find(word => ownerOf(word, verb) == null);
  if (absent != null) return [top, h("p", {}, `The report has no ${kind} “${absent}”.`)];
  const slots = new Map();
  for (const [n, word] of words.entries()) {
    for (const [slot, governs, , fillers] of (await detailsOf(ownerOf(word, verb))).slots ?? []) {
      const key = JSON.stringify([slot, governs]), rows = slots.get(key) ?? slots.set(key, new Map()).get(key);
      for (const filler of fillers) rows.set(filler[0], Object.assign(rows.get(filler[0]) ?? [], { [n]: filler }));
    }
  }
  return [top, note("Bars are logDice. Shared words come first. A gap means that the word is not among the other's strongest, not that it never occurs."),
    h("div", { class: "grid wide" }, [...slots].map(([key, rows]) => {
      const [slot, governs] = JSON.parse(key), strength = ([, sides]) => (sides[0]?.[2] ?? 0) + (sides[1]?.[2] ?? 0);
      const side = n => [
        { name: words[n], value: ([, sides]) => sides[n]?.[1], show: (_, [word, sides]) => sides[n] && sentencesOf(fillerTitle(slotTitle(slot, governs, words[n]), word), sides[n]) },
        { name: "", show: (_, [, sides]) => sides[n] && h("div", { class: n ? "bar" : "bar second", title: `logDice ${sides[n][2]}`, style: `width:${Math.max(0, sides[n][2]) * 0.36}em;margin-top:.45em` }) },
        { name: `logDice of ${words[n]}`, value: ([, sides]) => sides[n]?.[2], hidden: true }];
      return tableCard(slotTitle(slot, governs, words.join(" / ")),
        [...side(0), { name: "Word", value: row => row[0], show: word => fillerLink(word, slot, governs) }, ...side(1).reverse()],
        [...rows].sort((a, b) => strength(b) - strength(a)), { first: 14 });
    }))];
};

views.map = async (chosen) => {
  const points = await block("map"), canvas = h("div", { class: "canvas" });
  if (!points.length) return [h("h1", {}, "Map of the verbs"), note("It needs a few verbs, and preferences of the default method.")];
  function draw(zoom) {
    const width = Math.max(560, roomy()) * zoom, height = 600 * zoom, label = labeller(width, height), most = Math.log(index.words[points[0][0]][2] + 1);
    const ordered = points.toSorted((a, b) => (index.words[b[0]][0] === chosen) - (index.words[a[0]][0] === chosen));
    canvas.replaceChildren(svg("svg", { width, height, role: "group", "aria-label": "Map of the verbs" }, ordered.map(([owner, a, b]) => {
      const [word, , count] = index.words[owner], [x, y] = [20 + a * (width - 40), 20 + b * (height - 40)], mine = word === chosen;
      const text = label(word, x, y, mine ? 22 : Math.round(11 + 7 * (Math.log(count + 1) / most) ** 3));
      return svg("a", { href: address("verb", word), "aria-label": word, tabindex: text ? null : -1 }, svg("title", {}, word),
        svg("circle", { class: mine ? "second" : "first", cx: x, cy: y, r: mine ? 6 : 2.5, opacity: 0.7 }), text);
    })));
  }
  draw(1);
  return [h("h1", {}, "Map of the verbs"), note(`The ${points.length} commonest. Near ones take like arguments; long distances mean little. Zoom in for more names.`),
    h("label", { class: "controls" }, "Zoom", h("input", { type: "range", min: 1, max: 3, step: 0.5, value: 1, oninput: event => draw(+event.target.value) })),
    h("section", { class: "card" }, canvas)];
};
