"""The structs of gputrace.h, for ctypes.

The library allocates results, so one of those needs its fields only as far as the last that the package reads.
"""

from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)


class Failure(Structure):
    """gputrace_error."""

    _fields_ = (("status", c_int), ("message", c_char * 508))


class Options(Structure):
    """An options struct, which fills in its own `struct_size`."""

    def __init__(self, **fields: object) -> None:
        super().__init__(struct_size=sizeof(self), **fields)


class OpenOptions(Options):
    _fields_ = (
        ("struct_size", c_size_t),
        ("tags", c_char_p),
        ("pattern", c_char_p),
        ("dispatch", POINTER(c_uint32)),
        ("binding", c_char_p),
        ("layout", c_char_p),
        ("size", c_uint64 * 3),
        ("group_size", c_uint32 * 3),
        ("before", c_uint32),
    )


class EntriesOptions(Options):
    _fields_ = (("struct_size", c_size_t), ("filter", c_char_p), ("batch_rows", c_uint64))


class TagsOptions(Options):
    _fields_ = (("struct_size", c_size_t), ("filter", c_char_p))


class TensorOptions(Options):
    _fields_ = (("struct_size", c_size_t), ("filter", c_char_p), ("view", c_char_p))


class DiffOptions(Options):
    _fields_ = (
        ("struct_size", c_size_t),
        ("filter", c_char_p),
        ("tags", POINTER(c_char_p)),
        ("tag_count", c_size_t),
        ("atol", c_double),
        ("rtol", c_double),
        ("ulp", c_uint64),
        ("max_differences", c_uint32),
        ("with_reports", c_uint32),
        ("b_is_expected", c_uint64),
    )


class Strings(Structure):
    _fields_ = (("codes", c_void_p), ("name_count", c_size_t), ("names", POINTER(c_char_p)))


class Batch(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("rows", c_size_t),
        ("total_rows", c_uint64),
        ("dispatch", c_void_p),
        ("thread", c_void_p),
        ("x", c_void_p),
        ("y", c_void_p),
        ("z", c_void_p),
        ("tag", Strings),
        ("kind", Strings),
        ("type", Strings),
        ("file", Strings),
        ("line", c_void_p),
        ("iter", c_void_p),
        ("component", c_void_p),
        ("bits", c_void_p),
        ("value", c_void_p),
        ("rank", c_size_t),
        ("index", POINTER(c_void_p)),
        ("message", Strings),
    )


class Tag(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("name", c_char_p),
        ("type", c_char_p),
        ("dropped", c_uint64),
        ("entries", c_void_p),
        ("device", c_void_p),
        ("histogram", c_void_p),
        ("has_tensor", c_bool),
    )


class Tags(Structure):
    _fields_ = (("struct_size", c_size_t), ("count", c_size_t), ("items", POINTER(POINTER(Tag))))


class Tensor(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("dispatch", c_uint32),
        ("type", c_char_p),
        ("element_size", c_size_t),
        ("element_count", c_size_t),
        ("rank", c_size_t),
        ("shape", POINTER(c_uint64)),
        ("axis_names", POINTER(c_char_p)),
        ("data", c_void_p),
        ("written", c_void_p),
    )


class Diff(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("equal", c_bool),
        ("complete", c_bool),
        ("compared", c_uint64),
        ("differing", c_uint64),
        ("only_a", c_uint64),
        ("only_b", c_uint64),
        ("unmatched_a", c_uint64),
        ("unmatched_b", c_uint64),
        ("first", c_void_p),
        ("worst", c_void_p),
        ("explanation", c_void_p),
        ("difference_count", c_size_t),
        ("differences", c_void_p),
        ("tag_count", c_size_t),
        ("tags", c_void_p),
        ("device_count", c_size_t),
        ("device", c_void_p),
        ("text", c_char_p),
        ("json", c_char_p),
    )
