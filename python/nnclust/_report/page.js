
const PAGE_OF_CLUSTERS = 100;
const MOST_FOUND_ROWS = 30;

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const heading = (text) => element("h3", {}, text);
const soft = (text, className = "") => element("span", { className: `soft ${className}` }, text);

async function readData() {
  const bytes = Uint8Array.from(atob(document.getElementById("data").textContent), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** The list beside the map, in one of three views: all clusters, one cluster, or what a search found. */
class Report {
  constructor(data) {
    this.data = data;
    this.panel = document.getElementById("panel");
    this.search = document.getElementById("search");
    this.bySize = data.clusters.toSorted((a, b) => b.size - a.size);
    this.bySize.forEach((cluster, rank) => {
      const title = data.areNamed ? cluster.label : cluster.name || `Cluster ${cluster.label}`;
      this.prepare(cluster, title, rank, () => this.showCluster(cluster));
      cluster.parts = [];
    });
    for (const part of data.parts) {
      const cluster = data.clusters[part.cluster];
      const place = cluster.parts.push(part);
      this.prepare(part, part.name || `Part ${place}`, place - 1, () => this.showCluster(cluster, part));
    }
    data.cluster.forEach((cluster, row) => {
      data.clusters[cluster]?.rows.push(row);
      data.parts[data.part[row]]?.rows.push(row);
    });
    for (const group of [...data.clusters, ...data.parts]) group.middle = this.middleOf(group.rows);
    this.map = new PointMap(data, { groups: this.bySize, cardOf: (row) => this.card(row, true), onPick: (row) => this.pick(row) });
  }

  prepare(group, title, rank, open) {
    const shade = rank % PALETTE.length;
    const short = title.split(", ").slice(0, 2).join(", ");
    Object.assign(group, { title, short, shade, colour: PALETTE[shade], open, rows: [] });
  }

  /** One of the rows, since the middle of a ring is not on it. */
  middleOf(rows) {
    const { x, y } = this.data;
    const [mx, my] = [x, y].map((all) => Float64Array.from(rows, (row) => all[row]).sort()[rows.length >> 1]);
    const gap = (row) => Math.abs(x[row] - mx) + Math.abs(y[row] - my);
    return rows.reduce((best, row) => (gap(row) < gap(best) ? row : best), rows[0]);
  }

  shadeOf(row) {
    return this.data.clusters[this.data.cluster[row]]?.shade ?? -1;
  }

  async open() {
    const { total, noise, clusters, x } = this.data;
    const summary = `${count(total, "row")} in ${count(clusters.length, "cluster")}${noise ? `; ${noise.toLocaleString("en")} in none` : ""}.`;
    const sample = x.length < total ? ` The map and the search hold a sample of ${x.length.toLocaleString("en")}, which keeps the small clusters.` : "";
    document.getElementById("summary").textContent = summary + sample;
    this.listAll();
    await new Promise((resume) => setTimeout(resume));  // so that the list shows while the map is drawn
    await this.map.open(x.map((_, row) => this.shadeOf(row)));
    document.body.inert = false;
    let waiting;
    this.search.oninput = () => {
      clearTimeout(waiting);
      waiting = setTimeout(() => this.showFound(this.search.value), 200);
    };
  }

  fill(...children) {
    this.panel.replaceChildren(...children.filter(Boolean));
    this.panel.scrollTop = 0;
  }

  entry(group, isChosen = false) {
    return element(
      "button",
      { className: "entry", onclick: group.open, ariaPressed: isChosen },
      element("span", { className: "dot", colour: group.colour }),
      element("b", {}, group.title),
      element("span", { className: "size" }, group.size.toLocaleString("en")),
      soft(this.data.areNamed && group.parts ? group.name : (group.traits[0] ?? "")),
      group.parts && soft(`${this.data.areNamed ? "" : `#${group.label} · `}support ${group.support.toFixed(2)}`, "support"),
    );
  }

  list(groups) {
    const list = element("div", {}, ...groups.slice(0, PAGE_OF_CLUSTERS).map((group) => this.entry(group)));
    const rest = groups.slice(PAGE_OF_CLUSTERS);
    const more = element("button", { className: "link", onclick: () => more.replaceWith(this.list(rest)) }, `Show more of the other ${rest.length.toLocaleString("en")}`);
    if (rest.length) list.append(more);
    return list;
  }

  card(row, namesCluster) {
    const { columns, drawings, rows, clusters, cluster } = this.data;
    const filled = columns.filter((column) => column.cells[row]);
    const own = clusters[cluster[row]];
    const place = `row ${rows ? rows[row] : row}${namesCluster ? ` · ${own?.title ?? "in no cluster"}` : ""}`;
    const titles = filled.filter((column) => column.isTitle).map((column) => column.cells[row]);
    const others = filled.filter((column) => !column.isTitle);
    return element(
      "div",
      { className: "row" },
      ...[...new Set(titles)].map((title) => element("p", {}, title)),
      drawings?.[row] && drawMolecule(drawings[row]),
      element("p", { className: "cells" }, ...others.map((column) => element("span", {}, soft(column.name), column.cells[row]))),
      soft(place),
    );
  }

  back() {
    return element("button", { className: "link", onclick: () => this.showAll() }, "← All clusters");
  }

  listAll() {
    const support = "Support, from 0 to 1, estimates how well a cluster would come back in another sample of the rows.";
    const notes = [support, ...this.data.notes].map((note) => element("li", { className: "soft" }, note));
    this.fill(heading("Clusters, largest first"), this.list(this.bySize), heading("Notes"), element("ul", {}, ...notes));
  }

  showAll() {
    this.search.value = "";
    this.listAll();
    return this.map.show(this.bySize);
  }

  pick(row) {
    const cluster = this.data.clusters[this.data.cluster[row]];
    if (cluster) this.showCluster(cluster, null, row);
  }

  showCluster(cluster, part = null, picked = null) {
    const { parts, total } = this.data;
    const share = (cluster.size / total).toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
    const traits = (group) => element("ul", {}, ...group.traits.map((trait) => element("li", {}, trait)));
    const members = part ? part.rows.slice(0, 5) : cluster.typical;
    this.fill(
      this.back(),
      element("h2", {}, cluster.title),
      soft(`Cluster ${cluster.label} · ${count(cluster.size, "row")}, ${share} · support ${cluster.support.toFixed(2)}`),
      ...(picked === null ? [] : [heading("The row you chose"), this.card(picked)]),
      ...(cluster.traits.length ? [heading("What sets it apart from the other rows"), traits(cluster)] : []),
      cluster.parts.length > 0 && heading("Its main parts"),
      ...cluster.parts.flatMap((own) => [this.entry(own, own === part), own === part && traits(own)]),
      heading(part ? "Members of this part" : "Typical members"),
      ...members.map((row) => this.card(row)),
    );
    const { rows } = part ?? cluster;
    const shades = rows.map((row) => (cluster.parts.length ? (parts[this.data.part[row]]?.shade ?? -1) : cluster.shade));
    return this.map.show(part ? [part] : cluster.parts.length ? cluster.parts : [cluster], rows, shades, rows.length > 0);
  }

  showFound(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    if (!words.length) return this.showAll();
    const hasAll = (text) => words.every((word) => text.includes(word));
    const { columns, x } = this.data;
    this.texts ??= x.map((_, row) => columns.map((column) => column.cells[row]).join("\n").toLowerCase());
    const rows = [...x.keys()].filter((row) => hasAll(this.texts[row]));
    const traitWords = (cluster) => cluster.traits.map((trait) => trait.split(": ")[0]);
    const clusters = this.bySize.filter((cluster) => [cluster.label, ...traitWords(cluster)].some((text) => hasAll(text.toLowerCase())));
    const cards = rows.slice(0, MOST_FOUND_ROWS).map((row) => element("button", { style: "width: 100%", onclick: () => this.pick(row) }, this.card(row, true)));
    this.fill(
      this.back(),
      heading(count(clusters.length, "cluster")),
      this.list(clusters),
      heading(count(rows.length, "row") + (rows.length > cards.length ? `, of which the first ${cards.length}` : "")),
      ...cards,
    );
    const lit = rows.length ? rows : clusters.flatMap((cluster) => cluster.rows);
    return this.map.show(clusters, lit, lit.map((row) => this.shadeOf(row)));
  }
}

readData()
  .then((data) => new Report(data).open())
  .then(
    () => (document.body.dataset.state = "ready"),
    (error) => (document.getElementById("summary").textContent = `This browser could not open the report: ${error}`),
  );
