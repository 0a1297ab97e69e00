const fillerLinks = fillers => joined(fillers.split(", ").map(word => (word === "0" ? faint("a number") : wordLink(word, false))));

async function sensesCard(verb, senses) {
  const examples = await Promise.all(senses.map(row => row[5] != null && wordsQuoted(row.slice(5))));
  return tableCard(`senses of ${verb}`, [
    { name: "Sense", value: row => row[0], show: (name, [, , frame, listed]) => [h("b", {}, name), h("div", {}, faint("frame "), listed ? link(frame, "frame", frame) : frame)] },
    { name: "Uses", value: row => row[1] }, { name: "Frame", value: row => row[2], hidden: true },
    { name: "Roles", value: row => (row[4] ?? []).map(own => `${own.role}: ${own.fillers}`).join("; "),
      show: (_, row) => [(row[4] ?? []).map(own => h("div", {}, faint(`${own.role} (${number(own.count)}) `), fillerLinks(own.fillers))), examples[senses.indexOf(row)]] },
  ], senses, { first: 4 });
}

views.frames = async () => {
  const frames = await block("frames"), holder = h("div");
  const draw = (text = "") => holder.replaceChildren(tableCard("Frames", [
    { name: "Frame", value: row => row[0], show: name => link(name, "frame", name) },
    { name: "Uses", value: row => row[1] },
    { name: "Verbs", value: row => row[2].join(", "), show: (_, row) => [joined(row[2].slice(0, 8).map(verb => wordLink(verb, true))), row[2].length > 8 && ", …"] },
  ], frames.filter(([name, , verbs]) => name.toLowerCase().includes(text) || verbs.includes(text)), { first: 40 }));
  draw();
  return [h("h1", {}, "Frames"), note("A frame holds the senses of verbs that are used alike. They need not be synonyms."),
    h("div", { class: "controls" }, filterBox("Filter by name or verb", draw)), holder];
};

views.frame = async name => {
  const frame = (await block("frames"))?.find(row => row[0] === name);
  if (!frame) return missing(`The report has no frame “${name}”.`);
  const [, count, verbs, counts, roles] = frame, examples = await Promise.all(roles.map(row => wordsQuoted(row.slice(4))));
  return [h("h1", {}, name, " ", h("small", {}, `frame, ${number(count)} uses`)),
    h("div", { class: "chips" }, faint("Verbs:"), verbs.map((verb, n) => wordChip(verb, true, { title: `${number(counts[n])} uses` }))),
    tableCard("Roles", [
      { name: "Role", value: row => row[0], show: (role, row) => [h("b", {}, role), h("div", { class: "faint" }, row[2])] },
      { name: "Count", value: row => row[1] }, { name: "Realisations", value: row => row[2], hidden: true },
      { name: "Fillers", value: row => row[3], show: (fillers, row) => [fillerLinks(fillers), examples[roles.indexOf(row)]] },
    ], roles, { name })];
};
