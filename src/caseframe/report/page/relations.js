const entityLink = name => link(name, "entity", name);

function factsCard(facts, name) {
  const quoted = ([, , , , , sentence, a, b, c, d]) => [quotation(sentence, [a + 1, b], [c + 1, d])];
  return tableCard("Facts", [
    { name: "Head", value: row => row[0], show: entityLink }, { name: "Relation", value: row => row[1], show: value => link(value, "relation", value) },
    { name: "Tail", value: row => row[2], show: entityLink }, { name: "Confidence", value: row => row[3], show: fixed(2) },
    { name: "Count", value: row => row[4], show: (count, row) => opener(number(count), row.slice(0, 3).join(" · "), () => quoted(row)) },
  ], facts, { first: 20, name, footer: note("A count opens the fact's best sentence. Facts are extracted by machine: check those that matter.") });
}

// The facts whose entities have most others make the most telling graph.
function busiest(facts, count) {
  const degree = new Map();
  for (const [head, , tail] of facts) for (const name of [head, tail]) degree.set(name, (degree.get(name) ?? 0) + 1);
  const weight = ([head, , tail]) => Math.min(8, degree.get(head)) + Math.min(8, degree.get(tail));
  return facts.toSorted((a, b) => weight(b) - weight(a)).slice(0, count);
}

views.relations = async () => {
  const { relations } = await block("relations"), holder = h("div");
  const draw = (text = "") => holder.replaceChildren(tableCard("Relations", [
    { name: "Relation", value: row => row[0], show: name => link(name, "relation", name) }, { name: "Pairs", value: row => row[1] },
    { name: "Phrases", value: row => row[2], hidden: true }, { name: "Types", value: row => row[3], show: types => faint((types ?? "").split("; ").slice(0, 2).join("; ")) },
  ], relations.filter(row => `${row[0]} ${row[2]}`.toLowerCase().includes(text)), { first: 40 }));
  draw();
  return [h("h1", {}, "Relations"), h("div", { class: "controls" }, filterBox("Filter by phrase", draw)), holder];
};

views.relation = async name => {
  const data = await block("relations"), relation = data?.relations.find(row => row[0] === name);
  if (!relation) return missing(`The report has no relation “${name}”.`);
  const facts = data.facts.filter(fact => fact[1] === name), forms = new Map(await block("forms"));
  const phraseChip = phrase => {
    const first = phrase.split(" ")[0], word = forms.get(first) ?? first, verb = ownerOf(word, true) != null && !phrase.endsWith(" of");
    return ownerOf(word, verb) == null ? h("span", { class: "chip" }, phrase) : h("a", { class: "chip", href: address(kindOf(verb), word) }, phrase);
  };
  return [h("h1", {}, name, " ", h("small", {}, `relation, ${number(relation[1])} pairs`)),
    h("div", { class: "chips" }, faint("Phrases:"), (relation[2] ?? "").split("; ").map(phraseChip)), note("Types: ", relation[3]),
    facts.length > 0 && [card("Graph of the best connected facts", graph(busiest(facts, 40).map(([head, , tail]) => [head, tail]))), factsCard(facts, name)]];
};

views.entity = async name => {
  const facts = ((await block("relations"))?.facts ?? []).filter(fact => fact[0] === name || fact[2] === name), word = name.toLowerCase();
  if (!facts.length) return missing(`The report has no facts about “${name}”.`);
  return [h("h1", {}, name, " ", h("small", {}, "entity")), ownerOf(word, false) != null && h("p", {}, link("Its word sketch", "noun", word)),
    card("Graph", graph(facts.slice(0, 20).map(([head, relation, tail]) => [head, tail, relation.split(/ \/ | \(/)[0]]))), factsCard(facts, name)];
};
