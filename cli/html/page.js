// Builds the page from the data that page_data.c wrote: the error map, the diff, the findings, the tags, the tensors,
// and the list of what was left out.

// ---- Reports ----

// A report in the words of the command line. Each style has a class of its own name in page.css.
function styledText(spans) {
  const report = element("pre");
  for (const { style, text } of spans) report.append(element("span", { className: style }, text));
  return report;
}

// ---- Tags ----

const LEAST_BAR_PERCENT = 4; // so that no bin with a count looks empty

// The columns before the histogram. Each shows the member of a tag that `key` names.
const TAG_COLUMNS = [
  { heading: "tag", key: "tag", className: "strong" },
  { heading: "type", key: "type", className: "faint" },
  { heading: "count", key: "count", className: "" },
  { heading: "min", key: "min", className: "" },
  { heading: "max", key: "max", className: "" },
  { heading: "mean", key: "mean", className: "" },
  { heading: "NaN", key: "nan", className: "bad" },
  { heading: "Inf", key: "inf", className: "bad" },
  { heading: "dropped", key: "dropped", className: "bad" },
];

// `edges` is empty if the range is unknown.
function histogramChart({ edges, bins }) {
  const peak = Math.max(...bins);
  const chart = element("div", { className: "histogram" });
  for (const [i, count] of bins.entries()) {
    const range = edges.length ? `${edges[i]} to ${edges[i + 1]}` : `bin ${i}`;
    const percent = count ? Math.max((100 * count) / peak, LEAST_BAR_PERCENT) : 0;
    chart.append(element("span", { title: `${range}: ${count.toLocaleString("en")}`, style: `height: ${percent}%` }));
  }
  return chart;
}

function tagRow(tag) {
  const cells = TAG_COLUMNS.map(({ key, className }) => element("td", { className }, tag[key]));
  const chart = tag.histogram ? histogramChart(tag.histogram) : "";
  return element("tr", {}, ...cells, element("td", {}, chart));
}

function tagTable(tags) {
  const headings = TAG_COLUMNS.map(({ heading }) => element("th", {}, heading));
  const headingRow = element("tr", {}, ...headings, element("th", {}, "histogram"));
  const table = element("table", { className: "tags" }, headingRow, ...tags.map(tagRow));
  return element("div", { className: "scroller" }, table);
}

// A table for each trace that has tags, under the trace's name if there are two.
function tagTables(traces) {
  const children = [];
  for (const [side, trace] of traces.entries()) {
    if (trace.tags.length === 0) continue;
    if (traces.length > 1) children.push(element("h3", {}, `${"AB"[side]}: ${trace.name}`));
    children.push(tagTable(trace.tags));
  }
  return children;
}

// ---- Tensors ----

const ERRORS_LABEL = "|A - B|";

// Two tensors can share a panel if they have one tag, the same axes, and the same box on the page.
function canSharePanel(a, b) {
  return a.tag === b.tag && axesText(a.axes) === axesText(b.axes) && String(a.kept) === String(b.kept);
}

// For each panel of two traces, the tensors that it offers by label.
function pairTensors(inA, inB) {
  const panels = [];
  for (const b of inB) {
    const a = inA.find(candidate => canSharePanel(candidate, b));
    panels.push(a ? { [ERRORS_LABEL]: new ErrorTensor(a, b), A: a, B: b } : { B: b });
  }
  for (const a of inA) {
    if (!inB.some(b => canSharePanel(a, b))) panels.push({ A: a });
  }
  return panels;
}

function tensorViewers(traces) {
  const sides = traces.map(trace => trace.tensors.map(stored => new LoggedTensor(stored)));
  const isDiff = sides.length > 1;
  const panels = isDiff ? pairTensors(sides[0], sides[1]) : pairTensors([], sides[0]);
  return panels.map(choices => new Viewer(choices, isDiff));
}

function panelsOf(viewers) {
  return viewers.map(viewer => viewer.panel);
}

// The viewer of the first of these tags that has a map of errors, if any has.
function findErrorMap(viewers, tags) {
  const maps = viewers.filter(viewer => ERRORS_LABEL in viewer.choices);
  return tags.map(tag => maps.find(viewer => viewer.tensor.tag === tag)).find(Boolean);
}

// ---- The page ----

function omissionList(omissions) {
  const items = omissions.trimEnd().split("\n");
  return element("ul", {}, ...items.map(item => element("li", {}, item)));
}

// Adds a section and a link to it, unless it would be empty.
function addSection(title, children) {
  if (children.length === 0) return;
  const id = title.toLowerCase().replace(" ", "-");
  document.querySelector("nav").append(element("a", { href: `#${id}` }, title));
  document.querySelector("main").append(element("section", { id }, element("h2", {}, title), ...children));
}

function addTraceSections({ traces, diff, differingTags = [] }) {
  const viewers = tensorViewers(traces);
  const errorMap = findErrorMap(viewers, differingTags);
  if (errorMap) addSection("Error map", [errorMap.panel]);
  if (diff) addSection("Diff", [styledText(diff)]);
  addSection("Findings", traces.map(trace => styledText(trace.findings)));
  addSection("Tags", tagTables(traces));
  addSection("Tensors", panelsOf(viewers.filter(viewer => viewer !== errorMap)));
}

// Each of a recording's traces is one output.
function addRecordingSections({ traces, dispatches }) {
  addSection("Dispatches", [styledText(dispatches)]);
  const outputs = traces.flatMap(trace => [
    element("h3", {}, trace.name),
    styledText(trace.findings),
    ...tagTables([trace]),
    ...panelsOf(tensorViewers([trace])),
  ]);
  addSection("Outputs", outputs);
}

function buildPage(data) {
  const { recording, traces, omissions, version } = data;
  const title = recording ?? traces.map(trace => trace.name).join(" against ");
  document.title = title;
  document.querySelector("h1").textContent = title;

  if (recording) addRecordingSections(data);
  else addTraceSections(data);
  if (omissions) addSection("Left out", [omissionList(omissions)]);

  document.querySelector("footer").textContent =
    `Made by gputrace ${version}. For single entries, open the trace in gputrace-tui.`;
}

buildPage(JSON.parse(document.getElementById("data").textContent));
