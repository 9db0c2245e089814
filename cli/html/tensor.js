// Tensors, as tensor_data.c and elements.c wrote them into the page's data.
//
// A tensor has a tag, axes ({ name, size }), a note on overflow, the view to open with, and `kept`: for each axis
// the [start, end] of the box that the page holds. Its at() takes an index on every axis, and returns a value
// (see values.js), or null for an element that is unwritten.

function decodeBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

// "iter:2, M:3, N:4"
function axesText(axes) {
  return axes.map(axis => `${axis.name}:${axis.size}`).join(", ");
}

// What both kinds of tensor have, apart from their elements.
function descriptionOf({ tag, axes, note, view, kept }) {
  return { tag, axes, note, view, kept };
}

// What a kernel logged. Its elements are decoded when the first is asked for.
class LoggedTensor {
  #stored;
  #data;
  #present;
  #cellTypes;

  constructor(stored) {
    Object.assign(this, descriptionOf(stored));
    this.#stored = stored;
  }

  #decode() {
    const { data, present, cell_types: cellTypes } = this.#stored;
    this.#data = new DataView(decodeBase64(data).buffer);
    this.#present = decodeBase64(present);
    this.#cellTypes = cellTypes ? decodeBase64(cellTypes) : null;
  }

  // The row-major number of an index within the box, or -1 if it lies outside.
  #cellOf(index) {
    let cell = 0;
    for (let axis = 0; axis < index.length; axis++) {
      const [start, end] = this.kept[axis];
      if (index[axis] < start || index[axis] >= end) return -1;
      cell = cell * (end - start) + (index[axis] - start);
    }
    return cell;
  }

  #isPresent(component) {
    return (this.#present[component >> 3] & (1 << (component & 7))) !== 0;
  }

  at(index) {
    if (!this.#data) this.#decode();
    const { types, components: room, size } = this.#stored;
    const cell = this.#cellOf(index);
    if (cell < 0 || !this.#isPresent(cell * room)) return null;

    const type = types[this.#cellTypes ? this.#cellTypes[cell] : 0];
    const read = READERS[type];
    const components = [];
    for (let i = cell * room; i < (cell + 1) * room && this.#isPresent(i); i++) {
      components.push(read(this.#data, i * size));
    }
    return { type, components };
  }
}

// The errors between two tensors with the same axes. An element that neither has is unwritten here too.
class ErrorTensor {
  constructor(a, b) {
    Object.assign(this, descriptionOf(b));
    this.a = a;
    this.b = b;
  }

  at(index) {
    const inA = this.a.at(index);
    const inB = this.b.at(index);
    if (!inA && !inB) return null;
    return { type: "f64", components: [errorBetween(inA, inB)] };
  }
}
