// One tensor's panel: its view string, a heat map, and the numbers.

const MAP_PIXELS = 360, TABLE_SIDE = 64;
const RAMP = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]], ALARM = [230, 30, 60];

// Text is only ever added as text.
function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function colourFor(value, [low, high]) {
  if (!Number.isFinite(value)) return ALARM;
  const place = (low === high ? 0.5 : (value / 2 - low / 2) / (high / 2 - low / 2)) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(place), RAMP.length - 2);
  return RAMP[stop].map((channel, i) => Math.round(channel + (RAMP[stop + 1][i] - channel) * (place - stop)));
}

// What colours a cell: its first component, unless another is not finite.
const heatOf = components => Number(components.find(value => !Number.isFinite(Number(value))) ?? components[0]);

// A pixel that covers several elements takes the one that matters most, so that zoom hides no NaN.
function reduce(sheet) {
  const [down, across] = [sheet.height, sheet.width].map(length => Math.ceil(length / MAP_PIXELS));
  const width = Math.ceil(sheet.width / across), height = Math.ceil(sheet.height / down);
  const pixels = new Array(width * height).fill(null), range = [Infinity, -Infinity];
  for (let row = 0; row < sheet.height; row++) {
    for (let column = 0; column < sheet.width; column++) {
      const components = sheet.at(row, column);
      if (!components) continue;
      const value = heatOf(components), at = Math.floor(row / down) * width + Math.floor(column / across);
      if (Number.isFinite(value)) [range[0], range[1]] = [Math.min(range[0], value), Math.max(range[1], value)];
      if (!pixels[at] || !(Number.isNaN(pixels[at].value) || Math.abs(value) <= Math.abs(pixels[at].value)))
        pixels[at] = { value, row, column };
    }
  }
  return { width, height, pixels, range };
}

function drawMap(canvas, { width, height, pixels, range }) {
  const image = new ImageData(width, height), zoom = Math.min(MAP_PIXELS / Math.max(width, height), 48);
  pixels.forEach((pixel, at) => pixel && image.data.set([...colourFor(pixel.value, range), 255], 4 * at));
  Object.assign(canvas, { width, height }).getContext("2d").putImageData(image, 0, 0);
  canvas.style.width = `${Math.max(width * zoom, 24)}px`;
  canvas.style.height = `${Math.max(height * zoom, 24)}px`;
}

function legendFor({ pixels, range }) {
  const swatch = background => element("span", { className: "ramp", style: `background: ${background}` });
  const [low, high] = range.map(end => String(Number(end.toPrecision(4))));
  const ramp = swatch(`linear-gradient(90deg, ${RAMP.map(stop => `rgb(${stop})`)})`);
  const notes = [pixels.some(pixel => pixel && !Number.isFinite(pixel.value)) && "red: not finite",
                 pixels.includes(null) && "hatched: unwritten"].filter(Boolean);
  return [...range[0] <= range[1] ? [low, ramp, high] : [], element("div", {}, notes.join("; "))];
}

function cellFor(sheet, row, column, range) {
  const components = sheet.at(row, column), cell = element("td", {}, sheet.text(row, column));
  if (!components) return Object.assign(cell, { className: "unwritten", title: "unwritten" });
  const [red, green, blue] = colourFor(heatOf(components), range);
  cell.style.background = `rgb(${red}, ${green}, ${blue})`;
  cell.style.color = 0.3 * red + 0.6 * green + 0.1 * blue > 130 ? "#000" : "#fff";
  return cell;
}

function tableFor(sheet, range) {
  const upTo = length => [...Array(Math.min(length, TABLE_SIDE)).keys()];
  const heading = (item, offset) => element("th", {}, "axis" in item ? String(item.start + offset) : "");
  const corner = [sheet.rows, sheet.columns].filter(item => "axis" in item).map(item => sheet.tensor.axes[item.axis].name);
  const rows = upTo(sheet.height).map(row =>
    element("tr", {}, heading(sheet.rows, row), ...upTo(sheet.width).map(column => cellFor(sheet, row, column, range))));
  const top = element("tr", {}, element("th", {}, corner.join(" \\ ")), ...upTo(sheet.width).map(x => heading(sheet.columns, x)));
  return element("table", { className: "cells" }, element("thead", {}, top), element("tbody", {}, ...rows));
}

// `choices` maps a label to a tensor. They have the same axes.
class Viewer {
  constructor(choices) {
    this.choices = choices;
    this.choice = element("select", { ariaLabel: "trace", onchange: () => this.update() },
                          ...Object.keys(choices).map(label => element("option", {}, label)));
    this.choice.hidden = this.choice.length === 1;
    this.input = element("input", { type: "text", value: this.tensor.view, spellcheck: false, oninput: () => this.update() });
    this.sweeps = element("div", { className: "sweeps" });
    this.status = element("div", { className: "status", role: "status" });
    this.canvas = element("canvas", { onmousemove: event => this.point(event), onclick: event => this.zoom(event) });
    this.legend = element("div", { className: "legend" });
    this.numbers = element("div", { className: "scroller" });
    this.panel = this.assemble();
    this.update();
  }

  get tensor() {
    return this.choices[this.choice.value];
  }

  assemble() {
    const { tag, axes, note, view } = this.tensor, button = (label, onclick) => element("button", { onclick }, label);
    const panel = element("div", { className: "tensor" }, element("h3", {}, `${tag}[${axesText(axes)}]`),
      element("div", { className: "warning" }, note),
      element("div", { className: "controls" }, this.choice, element("label", {}, "view", this.input),
              button("transpose", () => this.transpose()), button("reset", () => this.show(view)), this.sweeps),
      this.status, element("div", { className: "pictures" }, element("div", {}, this.canvas, this.legend), this.numbers));
    panel.dataset.tag = tag;
    return panel;
  }

  say(text, className = "faint") {
    this.status.replaceChildren(element("span", { className }, text));
  }

  // While the text is no view, the last one that was stays on show.
  update(keepSweeps = false) {
    try {
      this.items = parseView(this.input.value, this.tensor);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.input.ariaInvalid = "true";
      return this.say(error.message, "bad");
    }
    this.input.ariaInvalid = "false";
    this.sheet = new Sheet(this.tensor, this.items);
    this.picture = reduce(this.sheet);
    drawMap(this.canvas, this.picture);
    this.legend.replaceChildren(...legendFor(this.picture));
    this.numbers.replaceChildren(tableFor(this.sheet, this.picture.range));
    if (!keepSweeps) this.sweeps.replaceChildren(...this.items.flatMap((item, i) => this.sliderFor(item, i)));
    const cut = Math.max(this.sheet.width, this.sheet.height) > TABLE_SIDE;
    this.say(cut ? `The table has the first ${TABLE_SIDE} of each axis. Click the map to go to a place.` : "");
  }

  show(view, keepSweeps) {
    this.input.value = typeof view === "string" ? view : viewText(view, this.tensor.axes);
    this.update(keepSweeps);
  }

  sliderFor({ axis, start, fixed }, i) {
    const [min, end] = this.tensor.kept[axis];
    const oninput = ({ target }) =>
      this.show(this.items.map((item, n) => n === i ? { ...item, start: target.valueAsNumber } : item), true);
    const slider = element("input", { type: "range", min, max: end - 1, value: start, oninput });
    return fixed && end - min > 1 ? [element("label", {}, this.tensor.axes[axis].name, slider)] : [];
  }

  transpose() {
    const { rows, columns } = this.sheet;
    if ("axis" in rows) this.show(this.items.map(item => item === rows ? columns : item === columns ? rows : item));
  }

  placeOf({ offsetX, offsetY }) {
    const share = (offset, extent, count) => Math.min(Math.max(Math.floor(offset / extent * count), 0), count - 1);
    const { clientWidth, clientHeight } = this.canvas, { width, height, pixels } = this.picture;
    return pixels[share(offsetY, clientHeight, height) * width + share(offsetX, clientWidth, width)] ??
      { row: share(offsetY, clientHeight, this.sheet.height), column: share(offsetX, clientWidth, this.sheet.width) };
  }

  point(event) {
    const { row, column } = this.placeOf(event), { tag, axes } = this.tensor;
    const place = this.sheet.index(row, column).map((at, axis) => `${axes[axis].name}=${at}`).join(", ");
    this.say(`${tag}[${place}] ${this.sheet.at(row, column) ? `= ${this.sheet.text(row, column)}` : "is unwritten"}`, "");
  }

  zoom(event) {
    const { row, column } = this.placeOf(event), { rows, columns } = this.sheet, side = TABLE_SIDE / 4;
    const around = (item, offset) => {
      const start = Math.max(Math.min(item.start + offset - side / 2, item.end - side), item.start);
      return { ...item, start, end: Math.min(start + side, item.end) };
    };
    this.show(this.items.map(item => item === rows ? around(item, row) : item === columns ? around(item, column) : item));
  }
}
