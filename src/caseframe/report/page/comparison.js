views.comparison = () => {
  const { groups, rows } = index, holder = h("div"), reach = Math.max(2, ...rows.slice(0, 2000).map(row => row.high));
  const state = { text: "", sure: rows.some(row => row.q <= 0.05), negated: false, unreal: false };
  const words = row => [row.subject, row.negated && "not", row.verb, row.object, row.preposition, row.oblique, row.stance !== "stated" && `(${row.stance})`].filter(Boolean).join(" ");
  const spelt = row => joined([row.subject, row.negated && h("mark", { class: "second" }, "not"), h("b", {}, row.verb), row.object, row.preposition, row.oblique,
    row.stance !== "stated" && h("mark", { class: "second" }, row.stance)].filter(Boolean), " ");
  const quoted = (row, key, count) => (count ? opener(number(count), words(row), () => [h("blockquote", {}, row[key], h("cite", {}, row[key + "_document"]))]) : "0");
  function draw(change) {
    Object.assign(state, change);
    const kept = rows.filter(row => words(row).toLowerCase().includes(state.text) && (!state.sure || row.q <= 0.05) && (!state.negated || row.negated)
      && (!state.unreal || row.stance !== "stated"));
    holder.replaceChildren(h("div", { class: "grid wide" }, groups.map(([group, events, units]) => {
      const other = groups.length === 2 ? groups.find(([name]) => name !== group)[0] : "the rest", own = kept.filter(row => row.group === group);
      return tableCard([`More in ${group} `, faint(`${number(events)} events in ${number(units)} units`)], [
        { name: "Event", value: words, show: (_, row) => spelt(row) },
        { name: "Here", value: row => row.count, show: (count, row) => quoted(row, "example", count) },
        { name: other.length > 12 ? "Other" : other, value: row => row.other_count, show: (count, row) => quoted(row, "other_example", count) },
        { name: "Units", value: row => row.units },
        { name: "Times", value: row => 2 ** row.log_ratio, show: value => `${value < 20 ? value.toFixed(1) : number(Math.round(value))}×` },
        { name: "95% interval", show: (_, row) => interval(row.low, row.log_ratio, row.high, reach) },
        ...["log_ratio", "low", "high", "q"].map(name => ({ name, value: row => row[name], hidden: true })),
      ], own, { first: 20, name: `more in ${group}`, footer: !own.length && note("Nothing passes these filters.") });
    })));
  }
  const tick = (name, label) => h("label", {}, h("input", { type: "checkbox", checked: state[name] ? "" : null, onchange: event => draw({ [name]: event.target.checked }) }), " ", label);
  draw();
  return [h("h1", {}, index.title),
    note("Who does what to whom more in one than in the other. Times is the ratio of the rates per event, and the upright line is no difference. ",
      `Units is how many of the group's independent units (by ${index.unit}) have the event. `, "A count opens an example. ", index.left > 0 && `${number(index.left)} weaker differences are left out; the table has them all.`),
    !state.sure && h("p", { class: "warning" }, "No difference is larger than chance would give among so many comparisons."),
    h("div", { class: "controls" }, filterBox("Filter by word", text => draw({ text })), tick("sure", "Only beyond chance (q ≤ 0.05)"), tick("negated", "Only negated"),
      tick("unreal", "Only what is not stated as fact")), holder];
};
