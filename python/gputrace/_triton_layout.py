"""What Triton's kernels and their host agree on: the layout of the debug buffer, and the numbers of tags.

The constants are those of trace/model/layout.h, for the one scale that `gputrace_buffer_size()` gives.
"""
# mypy: disable-error-code="untyped-decorator"

import triton

MAGIC = 0x42525447
NUMBERED_VERSION = 2
SCALE = 12

# Words of the header.
AT_SIZE = 0
AT_MAGIC = 1
AT_SCALE = 2
AT_GROUPS = 4
AT_VERSION = 7
AT_NEXT_SLOT = 32
AT_NEXT_RESERVE = 33
AT_BLANK = 34
AT_WIDE_LOSS = 36

# The tables that count what did not fit, and the words of their cells.
COUNT_CELLS = 4096
COUNT_CELL = 4
DROPS_AT = 128
SITES_AT = 16520
CELL_RECORD = 1
CELL_COUNT = 2

LOG_AT = 197072
RESERVE_SLOTS = 2048

# The fields of a slot.
LOCATION_SHIFT = 10
TYPE_SHIFT = 24
KIND_SHIFT = 28
TAG_MASK = 0xFFFFFF
FIRST_STRING_TAG = 0x800000

KIND_VALUE = 1
KIND_NAN = 2
KIND_ASSERT = 4
KIND_TENSOR = 6
KIND_MORE = 15

ROLE_VALUE = 2
ROLE_STEP = 3
ROLE_INDEX = 5

# By Triton's names for them. An assert has no value, and the type 0.
TYPES = {
    "int1": 1,
    "int8": 2,
    "uint8": 3,
    "int16": 4,
    "uint16": 5,
    "int32": 6,
    "uint32": 7,
    "fp16": 8,
    "bf16": 9,
    "fp32": 10,
    "int64": 11,
    "uint64": 12,
    "fp64": 13,
}

# So many words follow the buffer. In each, one program counts the elements that it has passed to calls. If
# there are more programs, they share words.
STEP_COUNTERS = 1 << 20


@triton.constexpr_function
def tag_name(tag: str) -> str:
    """A tag without its axes. In one such as "x[i + 1]", the brackets are part of the name."""
    name, _, axes = tag.rpartition("[")
    if not name.strip() or not axes.endswith("]"):
        return tag
    for axis in axes[:-1].split(","):
        if not axis.partition(":")[0].strip().isidentifier():
            return tag
    return name.rstrip()


@triton.constexpr_function
def tag_number(tag: str) -> int:
    """A hash of the name, so that the host can work it out for a kernel that came from Triton's cache.

    It is FNV-1a, written out because Triton lets such a function call no library.
    """
    hashed = 0x811C9DC5
    for byte in tag_name(tag).encode():
        hashed = (hashed ^ byte) * 0x01000193 % 2**32
    return FIRST_STRING_TAG + hashed % (TAG_MASK - FIRST_STRING_TAG)
