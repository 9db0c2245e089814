"""How a Triton program writes a tile into the debug buffer. gpu/headers/core.in does the same for a thread.

To the reader, each program is one thread, and each element is one record. One atomic add claims the
slots of all a tile's records. The records are then written a chunk at a time. Triton passes what it stores
through shared memory, and for a whole tile of 128 x 128 that took more than an AMD GPU has.

Everything that is stored under a mask has the shape of that mask, since Triton's interpreter crashes otherwise.
"""
# mypy: disable-error-code="untyped-decorator"

import triton
import triton.language as tl

from . import _triton_layout as layout

KIND_VALUE = tl.constexpr(layout.KIND_VALUE)
KIND_NAN = tl.constexpr(layout.KIND_NAN)
KIND_ASSERT = tl.constexpr(layout.KIND_ASSERT)
KIND_TENSOR = tl.constexpr(layout.KIND_TENSOR)

CHUNK = tl.constexpr(512)  # elements

# ---- Worked out while the kernel compiles ----


@triton.constexpr_function
def _label(tag: int, type_or_role: int, kind: int) -> int:
    """A slot's last word, as a signed integer."""
    word = tag | type_or_role << layout.TYPE_SHIFT | kind << layout.KIND_SHIFT
    return word - 2**32 if word >= 2**31 else word


@triton.constexpr_function
def _type_number(dtype: tl.dtype, kind: int) -> int:
    return 0 if kind == layout.KIND_ASSERT else layout.TYPES[dtype.name]


@triton.constexpr_function
def _index_rank(tag: str, tile_rank: int, offsets: int) -> int:
    """How many axes the index of each record has."""
    if not isinstance(tag, str) or not tag:
        raise TypeError(f'a tag is a string such as "acc[iter, M, N]", not {tag!r}')
    rank = offsets or (tile_rank and tile_rank + 1)
    named = tag[len(layout.tag_name(tag)) :].count(",") + 1 if layout.tag_name(tag) != tag else rank
    if not tile_rank <= rank <= 4:
        raise ValueError(f'"{tag}": give one offset for each of the tile\'s {tile_rank} axes, and 4 at most')
    if named != rank:
        raise ValueError(f'"{tag}" names {named} axes, but its elements have {rank}: give an offset for each')
    return rank


@triton.constexpr_function
def _along(axis: int, shape: tl.tuple) -> list[int]:
    """The shape of a vector that lies along one axis of a tile."""
    return [int(size) if i == axis else 1 for i, size in enumerate(shape)]


# ---- Values and indices ----


@triton.jit
def _loggable(value: tl.tensor) -> tl.tensor:
    """The value in a type that a record can hold. A half holds every 8-bit float of the usual kinds exactly."""
    if value.dtype.is_ptr():
        value = value.to(tl.uint64)
    elif value.dtype.is_fp8():
        value = value.to(tl.float16)
    return value


@triton.jit
def _bits(value: tl.tensor) -> tl.tensor:
    """As int64 if the value has 64 bits, and otherwise as int32, whose bits above the type's own mean nothing."""
    width: tl.constexpr = value.dtype.primitive_bitwidth
    if width == 64:
        bits = value.to(tl.int64, bitcast=True)
    elif width == 32:
        bits = value.to(tl.int32, bitcast=True)
    elif width == 16:
        bits = value.to(tl.int16, bitcast=True).to(tl.int32)
    else:
        bits = value.to(tl.int32)
    return bits


@triton.jit
def is_special(value: tl.tensor) -> tl.tensor:
    """Which elements are NaN or infinite. It reads the bits, so no optimisation can remove the test."""
    value = _loggable(value)
    if value.dtype.is_floating():
        width: tl.constexpr = value.dtype.primitive_bitwidth
        exponent: tl.constexpr = (1 << (width - 1)) - (1 << value.dtype.fp_mantissa_width)
        special = (_bits(value) & exponent) == exponent
    else:
        special = tl.full(value.shape, False, tl.int1)
    return special


@triton.jit
def _spread(x: tl.tensor, tile: tl.tensor) -> tl.tensor:
    """One item of x for each element of the tile. A scalar counts as a tile of one."""
    if len(tile.shape) == 0:
        items = tl.broadcast_to(tl.to_tensor(x), [1])
    else:
        items = tl.broadcast_to(tl.to_tensor(x), tile.shape)
    return items


@triton.jit
def _chunk(items: tl.tensor, number: tl.tensor) -> tl.tensor:
    """One chunk of a tile of integers, in row-major order. Triton has no slices, so a sum picks it out."""
    length: tl.constexpr = min(items.numel, CHUNK)
    chunks = tl.reshape(items, [items.numel // length, length])
    is_it = tl.arange(0, items.numel // length)[:, None] == number
    return tl.sum(tl.where(is_it, chunks, 0), 0)


@triton.jit
def _index(
    tile: tl.tensor, offsets: tl.tuple, program: tl.tensor, rank: tl.constexpr, axis: tl.constexpr
) -> tl.tensor:
    """Each element's index on one axis of the whole tensor, or 0 past its last axis."""
    tile_axis: tl.constexpr = axis - (rank - len(tile.shape))
    if axis < len(offsets):
        index = tl.to_tensor(offsets[axis])
    elif axis == 0:
        index = program
    else:
        index = tl.to_tensor(0)
    tl.static_assert(index.dtype.is_int() and not index.dtype.is_bool(), "an offset must be an integer")
    tl.static_assert(
        tile_axis >= 0 or len(index.shape) == 0, "the offsets before the tile's own must be scalars"
    )

    if tile_axis >= 0 and axis < rank:
        if len(index.shape) == 0:
            index += tl.arange(0, tile.shape[tile_axis])
        if len(index.shape) == 1:
            index = tl.reshape(index, _along(tile_axis, tile.shape))
    if index.dtype.primitive_bitwidth == 64:  # if it wrapped, it would pass for another element's
        index = tl.minimum(tl.maximum(index.to(tl.int64), -(2**31)), 2**31 - 1)
    return _spread(index.to(tl.int32), tile)


# ---- The header and the tables ----


@triton.jit
def _count_steps(words: tl.tensor, program: tl.tensor, elements: tl.constexpr) -> tl.tensor:
    """Returns how many elements the program had passed to calls before. Its first call describes the grid."""
    counters = words + tl.load(words + layout.AT_SIZE).to(tl.uint32) // 4
    before = tl.atomic_add(counters + (program & (layout.STEP_COUNTERS - 1)), elements, sem="relaxed")
    if before == 0:
        for axis in tl.static_range(3):
            tl.store(words + layout.AT_GROUPS + axis, tl.num_programs(axis))
        tl.store(words + layout.AT_VERSION, layout.NUMBERED_VERSION)
        tl.store(words + layout.AT_MAGIC, layout.MAGIC)
    return before


@triton.jit
def _add_to_count(at: tl.tensor, amount: tl.tensor) -> tl.tensor:
    """Adds to a counter of two words, and returns what it held."""
    return tl.atomic_add(at.to(tl.pointer_type(tl.int64)), amount.to(tl.int64), sem="relaxed")


@triton.jit
def _cell(table: tl.tensor, key: tl.constexpr) -> tl.tensor:
    """The key's cell in a table or, if another key has that, the cell for all that found none."""
    home: tl.constexpr = key % layout.COUNT_CELLS
    owner = tl.atomic_cas(table + home * layout.COUNT_CELL, 0, key, sem="relaxed")
    return table + tl.where((owner == 0) | (owner == key), home, layout.COUNT_CELLS + 1) * layout.COUNT_CELL


@triton.jit
def _overflow(
    words: tl.tensor,
    capacity: tl.tensor,
    start: tl.tensor,
    lost: tl.tensor,
    tag: tl.constexpr,
    kind: tl.constexpr,
    slots: tl.constexpr,
) -> tl.tensor:
    """Counts the records that met a full log. Returns the slot that the first of them gets all the same, or -1."""
    tl.atomic_min(words + layout.AT_NEXT_SLOT, capacity, sem="relaxed")  # so that it never wraps
    _add_to_count(words + layout.AT_WIDE_LOSS, lost * (slots - 1))
    if start < capacity:
        tl.atomic_max(words + layout.AT_BLANK, (capacity - start) % slots, sem="relaxed")

    reserved = tl.to_tensor(-1)
    if kind == KIND_NAN or kind == KIND_ASSERT:
        cell = _cell(words + layout.SITES_AT, (kind << layout.TYPE_SHIFT) + tag + kind)
        if _add_to_count(cell + layout.CELL_COUNT, lost) == 0:
            spare = tl.atomic_add(words + layout.AT_NEXT_RESERVE, slots, sem="relaxed")
            if spare + slots <= layout.RESERVE_SLOTS:
                tl.store(cell + layout.CELL_RECORD, spare + 1)
                reserved = capacity + spare
    else:
        _add_to_count(_cell(words + layout.DROPS_AT, tag + 1) + layout.CELL_COUNT, lost)
    return reserved


# ---- The log ----


@triton.jit
def _claim(
    words: tl.tensor, count: tl.tensor, tag: tl.constexpr, kind: tl.constexpr, slots: tl.constexpr
) -> tl.tuple:
    """Claims the slots of so many records. Returns the first, how many records fit, and the slot of the next or -1."""
    size = tl.load(words + layout.AT_SIZE).to(tl.uint32)
    capacity = (size // 16).to(tl.int32) - layout.LOG_AT // 4 - layout.RESERVE_SLOTS
    start = tl.atomic_add(words + layout.AT_NEXT_SLOT, count * slots, sem="relaxed")
    room = tl.maximum(capacity - start, 0) // slots
    reserved = tl.to_tensor(-1)
    if count > room:
        reserved = _overflow(words, capacity, start, count - room, tag, kind, slots)
    return start, room, reserved


@triton.jit
def _put(
    at: tl.tensor, kept: tl.tensor, a: tl.tensor, b: tl.tensor, c: tl.tensor, label: tl.constexpr
) -> tl.tensor:
    """Writes one slot of each record, and returns where the next ones go."""
    tl.store(at, _spread(a, kept).to(tl.int32), kept)
    tl.store(at + 1, _spread(b, kept).to(tl.int32), kept)
    tl.store(at + 2, _spread(c, kept).to(tl.int32), kept)
    tl.store(at + 3, _spread(label, kept), kept)
    return at + 4


@triton.jit
def _write(
    words: tl.tensor,
    tag: tl.constexpr,
    kind: tl.constexpr,
    tile: tl.tensor,
    wanted: tl.tensor,
    offsets: tl.tuple,
    rank: tl.constexpr,
) -> None:
    """Writes a record for each wanted element. The host fills in its line."""
    program = tl.program_id(0) + tl.num_programs(0) * (
        tl.program_id(1) + tl.num_programs(1) * tl.program_id(2)
    )
    step = _count_steps(words, program, wanted.numel) + 1
    count = tl.sum(wanted.to(tl.int32))
    if count > 0:
        is_wide: tl.constexpr = tile.dtype.primitive_bitwidth == 64
        slots: tl.constexpr = 1 + is_wide + (kind == KIND_NAN) + (rank + 2) // 3
        start, room, reserved = _claim(words, count, tag, kind, slots)
        all_bits = _spread(step if kind == KIND_ASSERT else _bits(tile), tile)

        done = tl.to_tensor(0)
        for number in range(tl.cdiv(wanted.numel, CHUNK)):
            chosen = _chunk(wanted.to(tl.int32), number)
            earlier = done + tl.cumsum(chosen, 0) - chosen
            done += tl.sum(chosen)
            slot = tl.where(earlier < room, start + earlier * slots, tl.where(earlier == room, reserved, -1))
            kept = (chosen != 0) & (slot >= 0)
            at = words + layout.LOG_AT + 4 * slot

            bits = _chunk(all_bits, number)
            at = _put(at, kept, program, bits, 0, _label(tag, _type_number(tile.dtype, kind), kind))
            if is_wide:
                at = _put(at, kept, bits >> 32, 0, 0, _label(0, layout.ROLE_VALUE, layout.KIND_MORE))
            if kind == KIND_NAN:
                at = _put(at, kept, step, 0, 0, _label(0, layout.ROLE_STEP, layout.KIND_MORE))
            for axis in tl.static_range(0, rank, 3):
                i = _chunk(_index(tile, offsets, program, rank, axis), number)
                j = _chunk(_index(tile, offsets, program, rank, axis + 1), number)
                k = _chunk(_index(tile, offsets, program, rank, axis + 2), number)
                at = _put(at, kept, i, j, k, _label(rank, layout.ROLE_INDEX, layout.KIND_MORE))


@triton.jit
def record(
    debug: tl.tensor,
    tag: tl.constexpr,
    kind: tl.constexpr,
    tile: tl.tensor,
    hits: tl.tensor,
    offsets: tl.tuple,
    mask: tl.tensor,
) -> None:
    """Records the elements of a tile that are hits and are not masked out, unless the buffer is not ours."""
    tl.static_assert(debug.dtype.element_ty == tl.int32, "the first argument must be a DebugBuffer's tensor")
    tl.static_assert(not isinstance(offsets, tl.tensor), "the offsets must be a tuple, as in (offsets,)")
    rank: tl.constexpr = _index_rank(tag, len(tile.shape), len(offsets))
    wanted = _spread(hits, tile)
    if mask is not None:
        wanted &= _spread(mask, tile) != 0

    magic = tl.load(debug + layout.AT_MAGIC)
    is_ours = ((magic == 0) | (magic == layout.MAGIC)) & (tl.load(debug + layout.AT_SCALE) == layout.SCALE)
    if is_ours:
        own_kind: tl.constexpr = KIND_VALUE if kind == KIND_TENSOR and rank == 0 else kind
        _write(debug, layout.tag_number(tag), own_kind, _loggable(tile), wanted, offsets, rank)
