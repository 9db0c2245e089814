// A tensor's elements, and the view language of trace/tensor/slice.c.

const ARRAYS = {
  bool: Uint8Array, i8: Int8Array, u8: Uint8Array, i16: Int16Array, u16: Uint16Array, i32: Int32Array,
  u32: Uint32Array, f16: Uint16Array, f32: Float32Array, i64: BigInt64Array, u64: BigUint64Array, f64: Float64Array,
};

function fromBase64(text) {
  const characters = atob(text), bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

function fromHalf(bits) {
  const exponent = bits >> 10 & 31, fraction = bits & 1023, sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : fraction) * 2 ** (Math.max(exponent, 1) - 25);
}

// The shortest text that reads back to the same value, but for a half, which gets five digits.
function valueText(value, type) {
  if (type === "bool") return value ? "true" : "false";
  if (type[0] !== "f") return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (Object.is(value, -0)) return "-0";
  for (let digits = type === "f16" ? 5 : 1; type !== "f64"; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (type === "f16" || Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}

// `kept` is the box of it that the page holds.
class Tensor {
  constructor(stored) {
    Object.assign(this, stored);
  }

  #unpack() {
    const raw = new ARRAYS[this.type](fromBase64(this.data).buffer);
    this.values = this.type === "f16" ? Float32Array.from(raw, fromHalf) : raw;
    this.present = fromBase64(this.flags);
  }

  // Its components, or null if it is unwritten.
  at(index) {
    if (!this.values) this.#unpack();
    let cell = 0;
    for (let axis = 0; axis < index.length; axis++) {
      const [start, end] = this.kept[axis];
      if (index[axis] < start || index[axis] >= end) return null;
      cell = cell * (end - start) + index[axis] - start;
    }
    const components = [];
    for (let i = cell * this.components; i < (cell + 1) * this.components; i++)
      if (this.present[i >> 3] >> (i & 7) & 1) components.push(this.values[i]);
    return components.length ? components : null;
  }
}

// |a - b|, under the rules of `gputrace diff`: NaN equals NaN, and what cannot be compared is infinite.
function errorsBetween(a, b) {
  const error = (x, y) => x === y || (x !== x && y !== y) ? 0 : Math.abs(Number(x) - Number(y));
  const at = index => {
    const x = a.at(index), y = b.at(index);
    if (!x || !y) return x || y ? [Infinity] : null;
    const worst = Math.max(...x.map((component, i) => error(component, y[i])));
    return [Number.isNaN(worst) ? Infinity : worst];
  };
  return { ...b, type: "f64", at };
}

const axesText = axes => axes.map(axis => `${axis.name}:${axis.size}`).join(", ");

function parseItem(text, axes, refuse) {
  const [, name, given] = text.match(/^([^=]*)(?:=(.*))?$/s), axis = axes.findIndex(known => known.name === name);
  if (axis < 0) refuse(name ? `no axis is called ${name}` : "expected NAME, NAME=INT or NAME=START-END");
  if (given === undefined) return { axis, start: 0, end: axes[axis].size, fixed: false };
  const numbers = given.match(/^(\d+)(?:-(\d+))?$/) ?? refuse(`${text}: expected a whole number, or START-END`);
  const fixed = numbers[2] === undefined, start = Number(numbers[1]), end = fixed ? start + 1 : Number(numbers[2]);
  if (end > axes[axis].size) refuse(`${text} is out of range`);
  if (start >= end) refuse(`${text} is empty, as a range leaves out its end`);
  return { axis, start, end, fixed };
}

// Returns the items, or throws a RangeError.
function parseView(text, { axes, kept }) {
  const refuse = cause => { throw new RangeError(`${cause}; the axes are ${axesText(axes)}`); };
  const items = [], isListed = axis => items.some(item => item.axis === axis);
  for (const part of text.replace(/[ \t]/g, "").split(",")) {
    const item = parseItem(part, axes, refuse);
    if (isListed(item.axis)) refuse(`${axes[item.axis].name} is named twice`);
    items.push(item);
  }
  const free = items.filter(item => !item.fixed);
  if (free.length > 2)
    refuse(`${free.length} axes are free, but only 2 can be shown: fix one, as in ${axes[free[0].axis].name}=0`);
  axes.forEach(({ name, size }, axis) => {
    if (size > 1 && !isListed(axis)) refuse(`${name} is missing: add ${name} or ${name}=0`);
  });
  for (const { axis, start, end } of items)
    if (start < kept[axis][0] || end > kept[axis][1])
      throw new RangeError(`this page holds only ${axes[axis].name}=${kept[axis].join("-")}; gputrace tensor has the rest`);
  return items;
}

function viewText(items, axes) {
  return items.map(({ axis, start, end, fixed }) =>
    axes[axis].name + (fixed ? `=${start}` : end - start < axes[axis].size ? `=${start}-${end}` : "")).join(", ");
}

// A view as rows and columns. With one free axis it is a single row.
class Sheet {
  constructor(tensor, items) {
    const free = items.filter(item => !item.fixed), nothing = { start: 0, end: 1 };
    this.tensor = tensor;
    [this.rows, this.columns] = free.length === 2 ? free : [nothing, free[0] ?? nothing];
    this.height = this.rows.end - this.rows.start;
    this.width = this.columns.end - this.columns.start;
    this.origin = tensor.axes.map((_, axis) => items.find(item => item.axis === axis)?.start ?? 0);
  }

  index(row, column) {
    const index = this.origin.slice();
    if ("axis" in this.rows) index[this.rows.axis] += row;
    if ("axis" in this.columns) index[this.columns.axis] += column;
    return index;
  }

  at(row, column) {
    return this.tensor.at(this.index(row, column));
  }

  text(row, column) {
    const texts = this.at(row, column)?.map(value => valueText(value, this.tensor.type));
    return !texts ? "·" : texts.length > 1 ? `(${texts.join(", ")})` : texts[0];
  }
}
