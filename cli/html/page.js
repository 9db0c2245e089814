// The sections of the page.

const report = JSON.parse(document.getElementById("data").textContent);

// A report in the words of the command line. Each style has a class of its own name in page.css.
function styledText(spans) {
  return element("pre", {}, ...spans.map(({ style, text }) => element("span", { className: style }, text)));
}

function histogramFor({ edges, bins }) {
  const peak = Math.max(...bins);
  return element("div", { className: "histogram" }, ...bins.map((count, i) => element("span", {
    title: `${edges.length ? `${edges[i]} to ${edges[i + 1]}` : `bin ${i}`}: ${count.toLocaleString("en")}`,
    style: `height: ${count ? Math.max(100 * count / peak, 4) : 0}%`,
  })));
}

function tagTable(tags) {
  const headings = ["tag", "type", "count", "min", "max", "mean", "NaN", "Inf", "dropped", "histogram"];
  const cell = className => content => element("td", { className }, content);
  const rows = tags.map(({ tag, type, figures, troubles, histogram }) =>
    element("tr", {}, cell("strong")(tag), cell("faint")(type), ...figures.map(cell("")), ...troubles.map(cell("bad")),
            cell("")(histogram ? histogramFor(histogram) : "")));
  const top = element("tr", {}, ...headings.map(heading => element("th", {}, heading)));
  return element("div", { className: "scroller" }, element("table", { className: "tags" }, top, ...rows));
}

// A tensor that both traces have, with the same axes, gets one panel.
function viewers() {
  const sides = report.traces.map(trace => trace.tensors.map(stored => new Tensor(stored)));
  const [a, b] = sides.length > 1 ? sides : [[], sides[0]];
  const key = tensor => JSON.stringify([tensor.tag, axesText(tensor.axes), tensor.kept]);
  const alone = side => tensor => ({ [side]: tensor });
  const paired = b.map(tensor => {
    const partner = a.find(other => key(other) === key(tensor));
    return partner ? { B: tensor, A: partner, "|A - B|": errorsBetween(partner, tensor) } : alone("B")(tensor);
  });
  const onlyInA = a.filter(tensor => !b.some(other => key(other) === key(tensor))).map(alone("A"));
  return [...paired, ...onlyInA].map(choices => {
    const viewer = new Viewer(choices);
    viewer.choice.hidden = sides.length === 1;
    return viewer.panel;
  });
}

function addSection(title, children) {
  const id = title.toLowerCase().replace(" ", "-");
  if (!children.length) return;
  document.querySelector("nav").append(element("a", { href: `#${id}` }, title));
  document.querySelector("main").append(element("section", { id }, element("h2", {}, title), ...children));
}

function build() {
  const { traces, diff, omissions, version } = report;
  const labelled = (trace, i) => diff ? [element("h3", {}, `${"AB"[i]}: ${trace.name}`)] : [];
  document.title = document.querySelector("h1").textContent = traces.map(trace => trace.name).join(" against ");
  addSection("Diff", diff ? [styledText(diff)] : []);
  addSection("Findings", traces.map(trace => styledText(trace.findings)));
  addSection("Tags", traces.flatMap((trace, i) => trace.tags.length ? [...labelled(trace, i), tagTable(trace.tags)] : []));
  addSection("Tensors", viewers());
  addSection("Left out", omissions ? [element("ul", {}, ...omissions.trimEnd().split("\n").map(line => element("li", {}, line)))] : []);
  document.querySelector("footer").textContent = `Made by gputrace ${version}. For single entries, open the trace in gputrace-tui.`;
}

build();
