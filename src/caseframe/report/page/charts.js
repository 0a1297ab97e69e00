const roomy = () => Math.max(280, main.clientWidth - 68);

function curve(values) {
  const [width, height, left, bottom] = [360, 150, 46, 24], low = Math.min(...values), high = Math.max(...values);
  const x = n => left + (n / Math.max(1, values.length - 1)) * (width - left - 10);
  const y = value => 10 + ((high - value) / (high - low || 1)) * (height - bottom - 18);
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, style: "max-width:26em", role: "img", "aria-label": `Held-out loss by pass: ${values.join(", ")}` },
    [low, high].map(value => [
      svg("line", { class: "rule", x1: left, x2: width, y1: y(value), y2: y(value) }),
      svg("text", { class: "axis", x: left - 6, y: y(value) + 4, "text-anchor": "end" }, value.toFixed(2))]),
    svg("polyline", { class: "curve", points: values.map((value, n) => `${x(n)},${y(value)}`).join(" ") }),
    values.map((value, n) => svg("circle", { class: "first", cx: x(n), cy: y(value), r: 3 })),
    svg("text", { class: "axis", x: left, y: height - 4 }, "pass 1"),
    svg("text", { class: "axis", x: width, y: height - 4, "text-anchor": "end" }, `pass ${values.length}`));
}

// Gives each label, the first first, a place near its point where it covers no other.
function labeller(width, height) {
  const taken = [];
  return (text, x, y, size) => {
    const w = 0.56 * size * text.length + 6;
    for (const [dx, dy] of [[-w / 2, -5], [-w / 2, size + 3], [5, size / 3], [-w - 3, size / 3]]) {
      const box = [Math.min(Math.max(0, x + dx), width - w), Math.min(Math.max(size, y + dy), height - 3), w, size];
      if (!taken.some(([a, b, c, d]) => box[0] < a + c && a < box[0] + w && box[1] - size < b && b - d < box[1])) {
        taken.push(box);
        return svg("text", { class: "halo", x: box[0] + 3, y: box[1], "font-size": size }, text);
      }
    }
    return null;
  };
}

// Edges are a head, a tail and a label. Nodes repel, and edges pull.
function graph(edges) {
  const names = [...new Set(edges.flatMap(edge => edge.slice(0, 2)))], width = Math.max(640, roomy()), height = 500;
  const nodes = new Map(names.map((name, n) => [name, {
    name, degree: 0, x: width / 2 + 40 * Math.sqrt(n) * Math.cos(2.4 * n), y: height / 2 + 22 * Math.sqrt(n) * Math.sin(2.4 * n) }]));
  const ends = edges.map(([head, tail, label]) => [nodes.get(head), nodes.get(tail), label]), all = [...nodes.values()];
  const ideal = Math.min(150, 0.7 * Math.sqrt((width * height) / all.length));
  ends.forEach(([a, b]) => { a.degree++; b.degree++; });
  for (let heat = 40; heat > 0.3; heat *= 0.97) {
    for (const a of all) {
      [a.dx, a.dy] = [(width / 2 - a.x) * 0.04, (height / 2 - a.y) * 0.15];
      for (const b of all) {
        const [dx, dy] = [a.x - b.x, a.y - b.y], square = dx * dx / 2 + dy * dy + 1, push = square < 4 * ideal * ideal ? (ideal * ideal) / square / 3 : 0;
        a.dx += dx * push; a.dy += dy * push;
      }
    }
    for (const [a, b] of ends) {
      const [dx, dy] = [a.x - b.x, a.y - b.y], pull = 1.5 - (1.2 * ideal) / Math.max(1, Math.hypot(dx, dy));
      a.dx -= dx * pull; a.dy -= dy * pull; b.dx += dx * pull; b.dy += dy * pull;
    }
    for (const a of all) {
      const step = Math.min(1, heat / (Math.hypot(a.dx, a.dy) + 1e-6));
      a.x = Math.min(width - 40, Math.max(40, a.x + a.dx * step)); a.y = Math.min(height - 20, Math.max(20, a.y + a.dy * step));
    }
  }
  const label = labeller(width, height), tails = new Set(ends.map(([, b]) => b));
  const points = all.sort((a, b) => b.degree - a.degree).map(node => svg("a", { href: address("entity", node.name), "aria-label": node.name },
    svg("title", {}, node.name), svg("circle", { class: tails.has(node) ? "second" : "first", cx: node.x, cy: node.y, r: 3 + Math.sqrt(node.degree) }),
    label(node.name.length > 26 ? node.name.slice(0, 25) + "…" : node.name, node.x, node.y, 13)));
  return h("div", { class: "canvas" }, svg("svg", { width, height, role: "group", "aria-label": "Graph of facts" },
    svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 14, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" }, svg("path", { class: "axis", d: "M0 0L8 4L0 8z" })),
    ends.map(([a, b]) => svg("line", { class: "edge", x1: a.x, y1: a.y, x2: b.x, y2: b.y, "marker-end": "url(#arrow)" })), points,
    ends.map(([a, b, text]) => text && filled(label(text, (a.x + b.x) / 2, (a.y + b.y) / 2, 11) ?? svg("g"), { class: "axis halo" }, []))));
}

function interval(low, middle, high, reach) {
  const x = value => 10 + (130 * Math.min(Math.max(value, -reach / 5), reach) + 26 * reach) / (1.2 * reach);
  return svg("svg", { width: 150, height: 22, role: "img", "aria-label": `${middle.toFixed(1)}, from ${low.toFixed(1)} to ${high.toFixed(1)}` },
    svg("line", { class: "edge", x1: x(0), x2: x(0), y1: 0, y2: 22 }), svg("line", { class: "curve", x1: x(low), x2: x(high), y1: 11, y2: 11 }),
    svg("circle", { class: "first", cx: x(middle), cy: 11, r: 4 }));
}
