// One tensor's panel: the controls that choose a view, and the heat map and the numbers of that view.
//
// The text in the view box is the panel's state. Every other control edits that text, and then redraws from it.

const ZOOM_SIDE = 16; // the rows and the columns that a click on the map leaves in view

function clamp(x, least, most) {
  return Math.max(Math.min(x, most), least);
}

// Which of `count` equal parts of a length holds the offset.
function partAt(offset, length, count) {
  return clamp(Math.floor((offset / length) * count), 0, count - 1);
}

// Narrows an item to ZOOM_SIDE indices around an offset into it.
function narrowedAround(item, offset) {
  if (!item) return null;
  const start = clamp(item.start + offset - ZOOM_SIDE / 2, item.start, item.end - ZOOM_SIDE);
  return { ...item, start, end: Math.min(start + ZOOM_SIDE, item.end) };
}

class Viewer {
  // `choices` maps labels, such as "A" and "B", to tensors with the same axes. The first is shown.
  constructor(choices, showsLabels) {
    this.choices = choices;
    const options = Object.keys(choices).map(label => element("option", {}, label));
    this.chooser = element("select", { ariaLabel: "trace", hidden: !showsLabels }, ...options);
    this.viewBox = element("input", { type: "text", value: this.tensor.view, spellcheck: false });
    this.sliders = element("div", { className: "sliders" });
    this.status = element("div", { className: "status", role: "status" });
    this.canvas = element("canvas");
    this.legend = element("div", { className: "legend" });
    this.numbers = element("div", { className: "scroller" });
    this.panel = this.#assemble();

    this.chooser.onchange = () => this.#update();
    this.viewBox.oninput = () => this.#update();
    this.canvas.onmousemove = event => this.#describeElementAt(event);
    this.canvas.onclick = event => this.#zoomTo(event);
    this.#update();
  }

  get tensor() {
    return this.choices[this.chooser.value];
  }

  #assemble() {
    const { tag, axes, note, view } = this.tensor;
    const controls = element("div", { className: "controls" },
      this.chooser,
      element("label", {}, "view", this.viewBox),
      element("button", { onclick: () => this.#transpose() }, "transpose"),
      element("button", { onclick: () => this.#showText(view) }, "reset"),
      this.sliders);
    const pictures = element("div", { className: "pictures" },
      element("div", {}, this.canvas, this.legend),
      this.numbers);
    const panel = element("div", { className: "tensor" },
      element("h3", {}, `${tag}[${axesText(axes)}]`),
      element("div", { className: "warning" }, note),
      controls,
      this.status,
      pictures);
    panel.dataset.tag = tag;
    return panel;
  }

  #say(text, className) {
    this.status.replaceChildren(element("span", { className }, text));
  }

  // ---- Drawing ----

  // Draws the view in the box. While its text is not a view, the last one that was stays on show.
  #draw() {
    try {
      this.slice = new Slice(this.tensor, parseView(this.viewBox.value, this.tensor));
    } catch (error) {
      if (!(error instanceof ViewError)) throw error;
      this.viewBox.ariaInvalid = "true";
      this.#say(error.message, "bad");
      return false;
    }
    this.viewBox.ariaInvalid = "false";

    this.heatMap = new HeatMap(this.slice);
    this.heatMap.draw(this.canvas);
    this.legend.replaceChildren(...this.heatMap.legend());
    this.numbers.replaceChildren(numberTable(this.slice, this.heatMap));

    const tableIsCut = Math.max(this.slice.width, this.slice.height) > TABLE_SIDE;
    const hint = `The table shows the first ${TABLE_SIDE} of each axis. Click the map to zoom in.`;
    this.#say(tableIsCut ? hint : "", "faint");
    return true;
  }

  // Draws the view, and gives it a slider for each fixed axis that has more than one index on the page.
  #update() {
    if (!this.#draw()) return;
    this.sliders.replaceChildren();
    for (const item of this.slice.items) {
      const [start, end] = this.tensor.kept[item.axis];
      if (item.fixed && end - start > 1) this.sliders.append(this.#sliderFor(item));
    }
  }

  #sliderFor({ axis, start }) {
    const [keptStart, keptEnd] = this.tensor.kept[axis];
    const slider = element("input", { type: "range", min: keptStart, max: keptEnd - 1, value: start });
    slider.oninput = () => this.#sweep(axis, slider.valueAsNumber);
    return element("label", {}, this.tensor.axes[axis].name, slider);
  }

  // ---- Changing the view ----

  #showText(text) {
    this.viewBox.value = text;
    this.#update();
  }

  #showItems(items) {
    this.#showText(viewText(items, this.tensor.axes));
  }

  // Moves a fixed axis to another index. The sliders are not made again, since that would end a drag.
  #sweep(axis, index) {
    const items = this.slice.items.map(item => (item.axis === axis ? { ...item, start: index } : item));
    this.viewBox.value = viewText(items, this.tensor.axes);
    this.#draw();
  }

  #transpose() {
    const { rows, columns } = this.slice;
    if (rows) this.#showItems(this.slice.itemsWith(columns, rows));
  }

  #zoomTo(event) {
    const { row, column } = this.#elementAt(event);
    const { rows, columns } = this.slice;
    this.#showItems(this.slice.itemsWith(narrowedAround(rows, row), narrowedAround(columns, column)));
  }

  // ---- The mouse ----

  // The { row, column } of the element that the pixel under the mouse shows, or of an unwritten one there.
  #elementAt({ offsetX, offsetY }) {
    const { clientWidth, clientHeight } = this.canvas;
    const { width, height, pixels } = this.heatMap;
    const shown = pixels[partAt(offsetY, clientHeight, height) * width + partAt(offsetX, clientWidth, width)];
    if (shown) return shown;
    return {
      row: partAt(offsetY, clientHeight, this.slice.height),
      column: partAt(offsetX, clientWidth, this.slice.width),
    };
  }

  #describeElementAt(event) {
    const { row, column } = this.#elementAt(event);
    const { tag, axes } = this.tensor;
    const index = this.slice.index(row, column).map((at, axis) => `${axes[axis].name}=${at}`);
    const name = `${tag}[${index.join(", ")}]`;
    const value = this.slice.at(row, column);
    this.#say(value ? `${name} = ${valueText(value)}` : `${name} is unwritten`, "");
  }
}
