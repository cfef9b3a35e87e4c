
const PALETTE = [
  "#3b6fd4", "#f08a24", "#2fa356", "#dc4444", "#8e5fd1", "#19b3c4", "#e267b5", "#b3ad1f", "#96603f",
  "#7fb0f0", "#f5bd4f", "#83cf72", "#f2938a", "#bfa2ea", "#16786c", "#a8285c", "#26408b", "#cfa47e",
];
const GREY = "#c4c8d0";
const MOST_NAMES = 36;

/** An element whose children are elements or text. No text is ever read as markup. */
function element(tag, properties, ...children) {
  const { colour, ...others } = properties;
  const node = Object.assign(document.createElement(tag), others);
  if (colour) node.style.setProperty("--colour", colour);
  node.append(...children.filter(Boolean));
  return node;
}

function extent(values) {
  return values.reduce(([low, high], x) => [Math.min(low, x), Math.max(high, x)], [Infinity, -Infinity]);
}

/** The points, in Plotly, under names and a tip of our own: Plotly's would read text as markup. */
class PointMap {
  constructor(data, { groups, cardOf, onPick }) {
    Object.assign(this, { data, cardOf, onPick, groups });
    [this.plot, this.names, this.tip] = ["map", "names", "tip"].map((id) => document.getElementById(id));
  }

  /** `colours` has a place in the palette for each row, and -1 for grey. */
  async open(colours) {
    const { x, axes, aspect } = this.data;
    this.size = Math.min(8, Math.max(2, 330 / Math.sqrt(x.length)));
    const axis = (at) => ({
      visible: Boolean(axes),
      zeroline: false,
      gridcolor: aspect ? "#fff" : "#eef0f4",
      tickfont: { size: 11, color: "#626b7d" },
      ticksuffix: aspect ? "°" : "",
      title: { text: axes && !aspect ? element("p", {}, axes[at]).innerHTML : "", font: { size: 12 } },
    });
    const layout = {
      margin: axes ? { l: 52, r: 10, t: 10, b: 42 } : { l: 0, r: 0, t: 0, b: 0 },
      xaxis: axis(0),
      yaxis: { ...axis(1), ...(aspect || !axes ? { scaleanchor: "x", scaleratio: aspect ?? 1 } : {}) },
      plot_bgcolor: aspect ? "#eef3f8" : "#fff",
      dragmode: "pan",
      hovermode: "closest",
      showlegend: false,
    };
    this.base = this.traces([...x.keys()], colours, this.size);
    this.aim(layout, null);
    const buttons = [["zoomIn2d", "zoomOut2d", "autoScale2d"]];
    const config = { responsive: true, scrollZoom: true, displaylogo: false, modeBarButtons: buttons, doubleClick: "autosize" };
    await Plotly.newPlot(this.plot, [...this.base], layout, config);
    const rowOf = ({ points: [point] }) => point.data.meta.rows[point.pointIndex];
    this.plot.on("plotly_hover", (event) => this.showTip(rowOf(event)));
    this.plot.on("plotly_unhover", () => (this.tip.hidden = true));
    this.plot.on("plotly_click", (event) => this.onPick(rowOf(event)));
    this.plot.on("plotly_relayouting", () => this.names.replaceChildren());
    this.plot.on("plotly_relayout", () => this.placeNames());
    this.placeNames();
  }

  /** One for each colour: Plotly is slow to read a colour for each point. */
  traces(rows, colours, size) {
    const shades = [GREY, ...PALETTE];
    const byShade = shades.map(() => []);
    rows.forEach((row, at) => byShade[colours[at] + 1].push(row));
    const traces = byShade.map((own, at) => {
      const [x, y] = [this.data.x, this.data.y].map((all) => Float64Array.from(own, (row) => all[row]));
      const marker = { size, color: shades[at], opacity: 0.85 };
      return { type: "scattergl", mode: "markers", hoverinfo: "none", x, y, marker, meta: { rows: Int32Array.from(own) } };
    });
    return traces.filter((trace) => trace.x.length);
  }

  /** Names the `groups`. With `rows`, those stand out in their `colours`, and the map may go to them. */
  async show(groups, rows = null, colours = [], zooms = false) {
    this.groups = groups;
    this.tip.hidden = true;
    const size = Math.max(this.size + 1, Math.min(9, 120 / Math.sqrt(rows?.length || 1)));
    const faded = this.base.map((trace) => ({ ...trace, hoverinfo: "skip", marker: { ...trace.marker, color: GREY, opacity: 0.3 } }));
    const layout = { ...this.plot.layout };
    this.aim(layout, zooms ? rows : null);
    await Plotly.react(this.plot, rows ? [...faded, ...this.traces(rows, colours, size)] : [...this.base], layout);
    this.placeNames();
  }

  /** At the bulk of the `rows`, with some of their surroundings; or else at all rows. */
  aim(layout, rows) {
    const { x, y, axes, aspect } = this.data;
    for (const [name, all] of [["xaxis", x], ["yaxis", y]]) {
      const sorted = (rows ? Float64Array.from(rows, (row) => all[row]) : Float64Array.from(all)).sort();
      const stray = rows ? 0.03 : axes ? 0 : 0.0005;
      const [low, high] = [stray, 1 - stray].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
      const [first, last] = extent(all);
      const margin = Math.max((high - low) / (rows ? 3 : 20), (last - first || 1) / 100);
      layout[name] = { ...layout[name], range: [low - margin, high + margin], autorange: false };
    }
    if (aspect) layout.yaxis.constrain = rows ? "range" : "domain";
  }

  pixelsOf(row) {
    const { xaxis, yaxis } = this.plot._fullLayout;
    return [xaxis._offset + xaxis.l2p(this.data.x[row]), yaxis._offset + yaxis.l2p(this.data.y[row])];
  }

  /** The largest groups first, wherever there is room. */
  placeNames() {
    const { clientWidth: width, clientHeight: height } = this.plot;
    const taken = [];
    this.names.replaceChildren();
    for (const group of this.groups.slice(0, 4 * MOST_NAMES)) {
      if (group.middle === undefined) continue;
      const [at, middle] = this.pixelsOf(group.middle);
      if (at < 0 || at > width || middle < 0 || middle > height) continue;
      const most = width < 500 ? 22 : 32;
      const text = group.short.length > most ? `${group.short.slice(0, most - 1)}…` : group.short;
      const half = 3.7 * text.length + 8;
      const left = Math.min(Math.max(at, half), width - half);
      const isClear = (top) => top > 10 && top < height - 10 && taken.every(([x, y, other]) => Math.abs(x - left) > half + other || Math.abs(y - top) > 24);
      const top = [middle - 16, middle + 16].find(isClear);  // beside a small cluster, and not on it
      if (top === undefined) continue;
      const name = element("button", { colour: group.colour, title: group.title, onclick: group.open }, text);
      Object.assign(name.style, { left: `${left}px`, top: `${top}px` });
      this.names.append(name);
      if (taken.push([left, top, half]) >= Math.min(MOST_NAMES, (width * height) / 12000)) break;
    }
  }

  showTip(row) {
    const [left, top] = this.pixelsOf(row);
    this.tip.replaceChildren(this.cardOf(row));
    this.tip.hidden = false;
    const beside = (at, size, room) => `${Math.max(4, at + 14 + size < room ? at + 14 : at - 14 - size)}px`;
    this.tip.style.left = beside(left, this.tip.offsetWidth, this.plot.clientWidth);
    this.tip.style.top = beside(top, this.tip.offsetHeight, this.plot.clientHeight);
  }
}
