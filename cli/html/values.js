// Logged values: how they are stored, printed and compared.
//
// A value is { type, components }, where the type is a name such as "f32". A component is a Number, or a BigInt
// for i64 and u64, which a Number would round.
//
// The rules are those of trace/model/value_text.c and trace/diff/tolerance.c. The cases in tests/cases/ are run
// against both languages, so a change to a rule must be made in both.

// ---- Types ----

function halfToNumber(bits) {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  if (exponent === 0) return sign * fraction * 2 ** -24;
  return sign * (1024 + fraction) * 2 ** (exponent - 25);
}

const scratchWord = new DataView(new ArrayBuffer(4));

// A bf16 is the upper half of an f32.
function bfloatToNumber(bits) {
  scratchWord.setUint32(0, bits << 16);
  return scratchWord.getFloat32(0);
}

const LITTLE_ENDIAN = true;

// Each reads one component from a DataView, at an offset in bytes.
const READERS = {
  bool: (data, at) => data.getUint8(at),
  i8: (data, at) => data.getInt8(at),
  u8: (data, at) => data.getUint8(at),
  i16: (data, at) => data.getInt16(at, LITTLE_ENDIAN),
  u16: (data, at) => data.getUint16(at, LITTLE_ENDIAN),
  i32: (data, at) => data.getInt32(at, LITTLE_ENDIAN),
  u32: (data, at) => data.getUint32(at, LITTLE_ENDIAN),
  i64: (data, at) => data.getBigInt64(at, LITTLE_ENDIAN),
  u64: (data, at) => data.getBigUint64(at, LITTLE_ENDIAN),
  f16: (data, at) => halfToNumber(data.getUint16(at, LITTLE_ENDIAN)),
  bf16: (data, at) => bfloatToNumber(data.getUint16(at, LITTLE_ENDIAN)),
  f32: (data, at) => data.getFloat32(at, LITTLE_ENDIAN),
  f64: (data, at) => data.getFloat64(at, LITTLE_ENDIAN),
};

// The float types. `leastExponent` is that of the smallest normal number.
const FLOAT_FORMATS = {
  f16: { fractionBits: 10, leastExponent: -14 },
  bf16: { fractionBits: 7, leastExponent: -126 },
  f32: { fractionBits: 23, leastExponent: -126 },
  f64: { fractionBits: 52, leastExponent: -1022 },
};

function isFloat(type) {
  return type in FLOAT_FORMATS;
}

// ---- Text ----

// Rounds a positive number to the precision of a float type. A tie goes to the even neighbour.
function roundToType(x, type) {
  if (type === "f64") return x;
  const { fractionBits, leastExponent } = FLOAT_FORMATS[type];
  const exponent = Math.max(Math.floor(Math.log2(x)), leastExponent);
  const spacing = 2 ** (exponent - fractionBits);
  const steps = x / spacing;
  const isTie = steps % 1 === 0.5;
  return (isTie ? 2 * Math.round(steps / 2) : Math.round(steps)) * spacing;
}

// Keeps the first `count` of a string of digits, as a BigInt. A tie goes to the even neighbour, as in C's printf
// and unlike toPrecision().
function roundDigits(digits, count) {
  const kept = BigInt(digits.slice(0, count));
  const rest = digits.slice(count);
  const isTie = /^50*$/.test(rest);
  const roundsUp = isTie ? kept % 2n === 1n : rest[0] >= "5";
  return roundsUp ? kept + 1n : kept;
}

// The fewest digits that read back as a positive number of this type, and the power of ten of the first of them.
function shortestDecimal(x, type) {
  const [mantissa, leadingPower] = x.toExponential(100).split("e");
  const allDigits = mantissa.replace(".", "");
  for (let count = 1; ; count++) {
    const digits = String(roundDigits(allDigits, count));
    const lastPower = Number(leadingPower) - count + 1;
    if (roundToType(Number(`${digits}e${lastPower}`), type) === x) {
      return { digits: digits.replace(/0+$/, ""), power: lastPower + digits.length - 1 };
    }
  }
}

// Numbers below 0.0001, and whole numbers from 1e16 on, are written with an exponent of at least two digits.
function positiveFloatText(x, type) {
  if (x === Infinity) return "inf";
  if (Number.isInteger(x) && x < 1e16) return `${BigInt(x)}.0`;

  const { digits, power } = shortestDecimal(x, type);
  if (power < -4 || digits.length <= power + 1) {
    const mantissa = digits.length > 1 ? `${digits[0]}.${digits.slice(1)}` : digits;
    const sign = power < 0 ? "-" : "+";
    return `${mantissa}e${sign}${String(Math.abs(power)).padStart(2, "0")}`;
  }
  if (power < 0) return `0.${"0".repeat(-power - 1)}${digits}`;
  return `${digits.slice(0, power + 1)}.${digits.slice(power + 1)}`;
}

// The shortest text that reads back to the same bits: 7, true, 0.1, 1e-10, -0.0, nan, -inf.
function scalarText(x, type) {
  if (type === "bool") return x ? "true" : "false";
  if (!isFloat(type)) return String(x);
  if (Number.isNaN(x)) return "nan";
  const sign = x < 0 || Object.is(x, -0) ? "-" : "";
  return sign + positiveFloatText(Math.abs(x), type);
}

// As scalarText(), or "(1, 2, 3)" for a vector.
function valueText({ type, components }) {
  const texts = components.map(x => scalarText(x, type));
  return texts.length > 1 ? `(${texts.join(", ")})` : texts[0];
}

// ---- Errors ----

// Integers are subtracted exactly, and only then rounded. With opposite signs, their magnitudes are added.
function integerDistance(x, y) {
  if ((x < 0) !== (y < 0)) return Math.abs(Number(x)) + Math.abs(Number(y));
  return Math.abs(Number(BigInt(x) - BigInt(y)));
}

// What a 64-bit integer loses when it becomes a Number.
function lostInRounding(x) {
  return typeof x === "bigint" ? Number(x - BigInt(Number(x))) : 0;
}

// The result is never 0 or infinite, since the numbers are finite and differ.
function floatDistance(x, y) {
  const distance = Math.abs(Number(x) - Number(y) + (lostInRounding(x) - lostInRounding(y)));
  return Math.min(distance, Number.MAX_VALUE);
}

function scalarError(x, y, bothAreIntegers) {
  if (x == y) return 0; // == compares a BigInt with a Number exactly, and -0 equals 0
  if (Number.isNaN(x) && Number.isNaN(y)) return 0;
  if (!Number.isFinite(Number(x)) || !Number.isFinite(Number(y))) return Infinity;
  return bothAreIntegers ? integerDistance(x, y) : floatDistance(x, y);
}

// |a - b|, or for vectors the largest over their components. It is Infinity just where no tolerance of
// `gputrace diff` could pass the pair. Either value may be null, for an element that was not written.
function errorBetween(a, b) {
  if (!a || !b || a.components.length !== b.components.length) return Infinity;
  const bothAreIntegers = !isFloat(a.type) && !isFloat(b.type);
  return Math.max(...a.components.map((x, i) => scalarError(x, b.components[i], bothAreIntegers)));
}
