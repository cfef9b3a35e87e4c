"use strict";

const ATOM_COLOURS = { N: "#2f5fd0", O: "#d03a2f", S: "#a98200", P: "#d9730d", F: "#23934a", Cl: "#23934a", Br: "#96401f" };

function svgElement(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

/** From one entry of drawings.py. */
function drawMolecule([places, labels, bonds]) {
  const xs = places.filter((_, at) => at % 2 === 0);
  const ys = places.filter((_, at) => at % 2 === 1).map((y) => -y);
  const [left, top] = [Math.min(...xs) - 16, Math.min(...ys) - 8];
  const [width, height] = [Math.max(...xs) + 16 - left, Math.max(...ys) + 8 - top];
  const svg = svgElement("svg", { viewBox: `${left} ${top} ${width} ${height}`, width: 1.5 * width, role: "img", "aria-label": "molecule" });

  let path = "";
  for (let at = 0; at < bonds.length; at += 3) {
    const [a, b, order] = bonds.slice(at, at + 3);
    const length = Math.hypot(xs[b] - xs[a], ys[b] - ys[a]) || 1;
    const [dx, dy] = [(xs[b] - xs[a]) / length, (ys[b] - ys[a]) / length];
    const [from, to] = [a in labels ? 4.5 : 0, length - (b in labels ? 4.5 : 0)];
    for (let line = 0; line < order; line++) {
      const side = 2.2 * (line - (order - 1) / 2);
      const point = (along) => `${xs[a] + along * dx - side * dy} ${ys[a] + along * dy + side * dx}`;
      path += `M${point(from)}L${point(to)}`;
    }
  }
  svg.append(svgElement("path", { d: path, stroke: "#1d2330", "stroke-width": 0.8, "stroke-linecap": "round", fill: "none" }));
  for (const [atom, label] of Object.entries(labels)) {
    const [symbol] = label.match(/^.[a-z]?/);
    const text = svgElement("text", { x: xs[atom] - 2.7 * symbol.length, y: ys[atom] + 2.7, "font-size": 7.5, fill: ATOM_COLOURS[symbol] ?? "#1d2330" });
    text.textContent = label;
    svg.append(text);
  }
  return svg;
}
