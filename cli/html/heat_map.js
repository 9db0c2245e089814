// Drawing a slice (see view.js): as a heat map with its legend, and as a table of numbers in the same colours.

const MAP_PIXELS = 360; // along the longer side of a heat map
const MAX_ZOOM = 48; // screen pixels to an element
const MIN_MAP_PIXELS = 24; // along either side, so that a single row can be clicked
const TABLE_SIDE = 64; // the most rows, and the most columns, in a table

// Colours are [red, green, blue]. The ramp is viridis, from the least value to the greatest.
const RAMP = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const NOT_FINITE_COLOUR = [230, 30, 60];
const OPAQUE = 255;

// The number that colours a value: its first component, unless another is not finite.
function heatOf({ components }) {
  const notFinite = components.find(x => !Number.isFinite(Number(x)));
  return Number(notFinite ?? components[0]);
}

// Whether an element should take a pixel from another. A NaN always keeps it, so that zooming out hides none.
function isHotter(heat, otherHeat) {
  if (Number.isNaN(otherHeat)) return false;
  return Number.isNaN(heat) || Math.abs(heat) > Math.abs(otherHeat);
}

// A slice reduced to at most MAP_PIXELS a side. A pixel that covers several elements shows the hottest.
class HeatMap {
  constructor(slice) {
    const columnsPerPixel = Math.ceil(slice.width / MAP_PIXELS);
    const rowsPerPixel = Math.ceil(slice.height / MAP_PIXELS);
    this.width = Math.ceil(slice.width / columnsPerPixel);
    this.height = Math.ceil(slice.height / rowsPerPixel);

    // Row-major. Each is the { heat, row, column } of an element, or null if all that it covers is unwritten.
    this.pixels = new Array(this.width * this.height).fill(null);

    // The range of the finite heats. It is empty, with low above high, if there are none.
    this.low = Infinity;
    this.high = -Infinity;

    for (let row = 0; row < slice.height; row++) {
      const firstPixel = Math.floor(row / rowsPerPixel) * this.width;
      for (let column = 0; column < slice.width; column++) {
        const value = slice.at(row, column);
        if (value) this.#add(firstPixel + Math.floor(column / columnsPerPixel), heatOf(value), row, column);
      }
    }
  }

  #add(pixel, heat, row, column) {
    if (Number.isFinite(heat)) {
      this.low = Math.min(this.low, heat);
      this.high = Math.max(this.high, heat);
    }
    const shown = this.pixels[pixel];
    if (!shown || isHotter(heat, shown.heat)) this.pixels[pixel] = { heat, row, column };
  }

  // Where a finite heat lies in the range, from 0 to 1.
  #shareOf(heat) {
    const { low, high } = this;
    if (low === high) return 0.5;
    const scale = Number.isFinite(high - low) ? 1 : 0.5; // halving keeps the widest ranges from overflowing
    return (heat * scale - low * scale) / (high * scale - low * scale);
  }

  colourOf(heat) {
    if (!Number.isFinite(heat)) return NOT_FINITE_COLOUR;
    const position = this.#shareOf(heat) * (RAMP.length - 1);
    const stop = Math.min(Math.floor(position), RAMP.length - 2);
    const from = RAMP[stop];
    const to = RAMP[stop + 1];
    return from.map((channel, i) => Math.round(channel + (to[i] - channel) * (position - stop)));
  }

  // Unwritten pixels stay transparent, and show the canvas's hatched background.
  draw(canvas) {
    const { width, height } = this;
    const image = new ImageData(width, height);
    for (const [i, pixel] of this.pixels.entries()) {
      if (pixel) image.data.set([...this.colourOf(pixel.heat), OPAQUE], 4 * i);
    }
    canvas.width = width;
    canvas.height = height;
    canvas.getContext("2d").putImageData(image, 0, 0);

    const zoom = Math.min(MAP_PIXELS / Math.max(width, height), MAX_ZOOM);
    canvas.style.width = `${Math.max(width * zoom, MIN_MAP_PIXELS)}px`;
    canvas.style.height = `${Math.max(height * zoom, MIN_MAP_PIXELS)}px`;
  }

  // Returns the children for a legend.
  legend() {
    const notes = [];
    if (this.pixels.some(pixel => pixel && !Number.isFinite(pixel.heat))) notes.push("red: not finite");
    if (this.pixels.includes(null)) notes.push("hatched: unwritten");
    const noteLine = element("div", {}, notes.join("; "));
    if (this.low > this.high) return [noteLine];

    const stops = RAMP.map(cssColour).join(", ");
    const ramp = element("span", { className: "ramp", style: `background: linear-gradient(90deg, ${stops})` });
    return [fourDigits(this.low), ramp, fourDigits(this.high), noteLine];
  }
}

// Rounding the very largest numbers up would give Infinity, so those keep toPrecision()'s own text.
function fourDigits(x) {
  const text = x.toPrecision(4);
  return Number.isFinite(Number(text)) ? String(Number(text)) : text;
}

function cssColour([red, green, blue]) {
  return `rgb(${red}, ${green}, ${blue})`;
}

// Black or white, whichever can be read on that background.
function inkFor([red, green, blue]) {
  const brightness = 0.3 * red + 0.6 * green + 0.1 * blue;
  return brightness > 130 ? "#000" : "#fff";
}

// ---- The table ----

function numberCell(value, heatMap) {
  if (!value) return element("td", { className: "unwritten", title: "unwritten" }, "·");
  const cell = element("td", {}, valueText(value));
  const colour = heatMap.colourOf(heatOf(value));
  cell.style.background = cssColour(colour);
  cell.style.color = inkFor(colour);
  return cell;
}

// The index of a row or a column, or nothing if the view has no item for those.
function indexHeading(item, offset) {
  return element("th", {}, item ? String(item.start + offset) : "");
}

function numberTable(slice, heatMap) {
  const width = Math.min(slice.width, TABLE_SIDE);
  const height = Math.min(slice.height, TABLE_SIDE);
  const freeItems = [slice.rows, slice.columns].filter(item => item !== null);
  const corner = freeItems.map(item => slice.tensor.axes[item.axis].name).join(" \\ ");

  const headings = element("tr", {}, element("th", {}, corner));
  for (let column = 0; column < width; column++) headings.append(indexHeading(slice.columns, column));

  const body = element("tbody");
  for (let row = 0; row < height; row++) {
    const line = element("tr", {}, indexHeading(slice.rows, row));
    for (let column = 0; column < width; column++) line.append(numberCell(slice.at(row, column), heatMap));
    body.append(line);
  }
  return element("table", { className: "cells" }, element("thead", {}, headings), body);
}
