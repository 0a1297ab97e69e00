function trust({ events, few_events: few, accuracy, outside }) {
  const gain = accuracy && accuracy.model.matched - accuracy.frequency.matched;
  const chance = accuracy && 1 / Math.sqrt(accuracy.tested);
  const cause = events < few ? `It has ${number(events)} events, and scores need about ${number(few)}.`
    : accuracy && gain < chance ? "On held-out pairs the model does no better than word frequency." : null;
  return cause && h("p", { class: "warning" }, h("b", {}, "This corpus is too small to trust the model. "), cause,
    " The counts and sentences are what the text says, but scores, similar words, frames and the map are rough. ",
    outside ? `They lean on ${outside}.` : "Add text, or for English learn with --start english.");
}

function accuracyCard({ accuracy, method }) {
  if (!accuracy) return card("Held-out accuracy", note("There are too few verb–object pairs to hold some out."));
  const percent = value => `${(100 * value).toFixed(1)}%`;
  return tableCard("Held-out accuracy", [
    { name: "Against a noun that is", value: row => row[0] },
    { name: "Model", value: row => accuracy.model[row[1]], show: percent },
    { name: "Word frequency", value: row => accuracy.frequency[row[1]], show: percent },
  ], [["about as frequent", "matched"], ["drawn at random", "uniform"]], { footer: note(
    `How often an unseen verb–object pair outscores a false one. Chance is 50%. The method (${method}) was trained afresh on nine tenths of `,
    `${number(accuracy.pairs)} pairs, and tested on ${number(accuracy.tested)} of the rest.`) });
}

views.overview = () => {
  const about = index.overview, { shown } = index;
  const figures = { files: about.file_count, sentences: about.sentences, tokens: about.tokens, events: about.events, frames: shown.frames[1], facts: shown.facts[1] };
  const commonest = verb => h("div", { class: "chips" }, index.words.filter(word => word[1] === verb).slice(0, 24).map(word => wordChip(word[0], verb)));
  const kinds = { words: "verbs and nouns", links: "word pairs", sentences: "sentences", frames: "frames", facts: "facts" };
  const left = Object.entries(kinds).filter(([name]) => shown[name][0] < shown[name][1]);
  const skipped = [
    about.skipped_files > 0 && `${number(about.skipped_files)} file(s) of other types, or that hold no corpus.`,
    about.skipped > 0 && `${number(about.skipped)} malformed record(s), as asked. The first were:`, ...(about.faults ?? []),
    about.min_count > 1 && `Words seen fewer than ${about.min_count} times have no score.`,
    !about.parts.includes("relations") && "No relations were learnt. They need entities that the text links.",
  ].filter(Boolean);
  return [
    h("h1", {}, index.title), note("Who does what to whom, learnt from the text alone by caseframe."), trust(about),
    h("div", { class: "figures" }, Object.entries(figures).map(([name, value]) => value > 0 && h("div", {}, h("b", {}, number(value)), faint(value > 1 ? name : name.slice(0, -1))))),
    h("div", { class: "grid wide" },
      card("Common verbs", commonest(true)), card("Common nouns", commonest(false)),
      about.method && accuracyCard(about),
      about.method && card("Learning curve", about.curve.length > 1 ? [curve(about.curve), note("The loss of the preferences on held-out events. Lower is better.")]
        : note("There is none: too few events could be held out, or the method makes no passes.")),
      tableCard("What was read", [{ name: "File", value: row => row[0] }, { name: "Bytes", value: row => row[1] }], about.files,
        { first: 5, footer: about.file_count > about.files.length && note(`And ${number(about.file_count - about.files.length)} more.`) }),
      card("What was skipped", skipped.length ? skipped.map(text => h("p", {}, text)) : note("Nothing.")),
      tableCard("What this page leaves out", [
        { name: "Of the", value: ([, label]) => label }, { name: "Shown", value: ([name]) => shown[name][0] }, { name: "In all", value: ([name]) => shown[name][1] },
      ], left, { footer: note("The commonest and strongest are kept, with up to three sentences each. The caseframe command can query all of them.") })),
  ];
};
