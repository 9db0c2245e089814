// The view language, as in "iter=1, N, M=0-16", and the slice of a tensor that a view shows.
//
// A view is a list of items { axis, start, end, fixed }, where `axis` indexes the tensor's axes. The grammar, the
// order of the checks and the messages are those of trace/tensor/slice_text.c. The cases in tests/cases/views.txt
// are run against both.

const MOST_FREE_AXES = 2;
const MAX_WORD_LENGTH = 40;

// A fault in a view's text. Its message is for the reader.
class ViewError extends Error {}

function refuseView(axes, cause) {
  throw new ViewError(`${cause}; the axes are ${axesText(axes)}`);
}

// A word that is too long for a message is cut. It then matches no name and no range.
function shortenWord(word) {
  return word.length > MAX_WORD_LENGTH ? `${word.slice(0, MAX_WORD_LENGTH)}...` : word;
}

function listsAxis(items, axis) {
  return items.some(item => item.axis === axis);
}

// Parses what follows the equals sign of an item: INT or START-END.
function parseRange(text, axis, axes) {
  const { name, size } = axes[axis];
  const match = text.match(/^(\d+)(?:-(\d+))?$/);
  if (!match) refuseView(axes, `${name}=${text}: expected a whole number, or START-END`);

  const fixed = match[2] === undefined;
  const start = Number(match[1]);
  const end = fixed ? start + 1 : Number(match[2]);
  if (end > size) refuseView(axes, `${name}=${text} is out of range`);
  if (start >= end) refuseView(axes, `${name}=${text} is empty, as a range leaves out its end`);
  return { axis, start, end, fixed };
}

function parseItem(text, earlierItems, axes) {
  const equalsAt = text.indexOf("=");
  const name = shortenWord(equalsAt < 0 ? text : text.slice(0, equalsAt));
  if (name === "") refuseView(axes, "expected NAME, NAME=INT or NAME=START-END");

  const axis = axes.findIndex(known => known.name === name);
  if (axis < 0) refuseView(axes, `no axis is called ${name}`);
  if (listsAxis(earlierItems, axis)) refuseView(axes, `${name} is named twice`);

  if (equalsAt < 0) return { axis, start: 0, end: axes[axis].size, fixed: false };
  return parseRange(shortenWord(text.slice(equalsAt + 1)), axis, axes);
}

function checkFreeAxes(items, axes) {
  const free = items.filter(item => !item.fixed);
  if (free.length <= MOST_FREE_AXES) return;
  const example = `${axes[free[0].axis].name}=0`;
  refuseView(axes, `${free.length} axes are free, but only ${MOST_FREE_AXES} can be shown: fix one, as in ${example}`);
}

// Only an axis of size 1 may be left out.
function checkNoAxisIsMissing(items, axes) {
  for (const [axis, { name, size }] of axes.entries()) {
    if (size > 1 && !listsAxis(items, axis)) refuseView(axes, `${name} is missing: add ${name} or ${name}=0`);
  }
}

// The command line has no such check, since it has the whole tensor.
function checkPageHolds(items, { axes, kept }) {
  for (const { axis, start, end } of items) {
    const [keptStart, keptEnd] = kept[axis];
    if (start < keptStart || end > keptEnd) {
      const held = `${axes[axis].name}=${keptStart}-${keptEnd}`;
      throw new ViewError(`this page holds only ${held}; gputrace tensor has the rest`);
    }
  }
}

// Returns the items, or throws a ViewError.
function parseView(text, tensor) {
  const items = [];
  for (const part of text.replace(/[ \t]/g, "").split(",")) {
    items.push(parseItem(part, items, tensor.axes));
  }
  checkFreeAxes(items, tensor.axes);
  checkNoAxisIsMissing(items, tensor.axes);
  checkPageHolds(items, tensor);
  return items;
}

function itemText({ axis, start, end, fixed }, axes) {
  const { name, size } = axes[axis];
  if (fixed) return `${name}=${start}`;
  return end - start < size ? `${name}=${start}-${end}` : name;
}

function viewText(items, axes) {
  return items.map(item => itemText(item, axes)).join(", ");
}

// What a view shows of a tensor, as rows and columns that count from 0.
class Slice {
  constructor(tensor, items) {
    this.tensor = tensor;
    this.items = items;

    // The items that give the rows and the columns. With one free axis there is a single row, and with none a
    // single cell; the missing items are null.
    const free = items.filter(item => !item.fixed);
    this.columns = free.at(-1) ?? null;
    this.rows = free.at(-2) ?? null;
    this.width = this.columns ? this.columns.end - this.columns.start : 1;
    this.height = this.rows ? this.rows.end - this.rows.start : 1;

    // The tensor's index for row 0 and column 0.
    this.origin = tensor.axes.map(() => 0);
    for (const item of items) this.origin[item.axis] = item.start;
  }

  index(row, column) {
    const index = this.origin.slice();
    if (this.rows) index[this.rows.axis] += row;
    if (this.columns) index[this.columns.axis] += column;
    return index;
  }

  // The value there, or null if it is unwritten.
  at(row, column) {
    return this.tensor.at(this.index(row, column));
  }

  // The items of this view, with other ones for the rows and the columns.
  itemsWith(rows, columns) {
    return this.items.map(item => {
      if (item === this.rows) return rows;
      if (item === this.columns) return columns;
      return item;
    });
  }
}
