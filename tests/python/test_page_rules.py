"""The rules that are written twice, in C and in the page's JavaScript, against the cases in tests/cases/.

Each test gives the same trace to the command line and to the page, and expects the table's answer from both.
"""

import itertools
import json
import math
import random
import re
import struct
import sys

import pytest

from conftest import ROOT, run

pytest_plugins = ["browser"]

FLOAT_TYPES = ["f16", "bf16", "f32", "f64"]
FLOAT_PACKING = {"f16": "<e", "f32": "<f", "f64": "<d"}

# Every panel's tag, and the text in its table's cells, row by row.
PANELS = """Object.fromEntries([...document.querySelectorAll('.tensor')].map(panel =>
    [panel.dataset.tag, [...panel.querySelectorAll('.cells td')].map(cell => cell.textContent)]))"""
CHOOSE_ERRORS = (
    "for (const menu of document.querySelectorAll('select')) { menu.value = '|A - B|'; menu.onchange(); }"
)
TABLE_SIDE = 64


def read_cases(name):
    lines = (ROOT / "tests/cases" / name).read_text(encoding="utf-8").splitlines()
    return [[cell.strip() for cell in line.split("|")] for line in lines if line and not line.startswith("#")]


def evaluate(expression):
    return eval(expression, {"inf": math.inf, "nan": math.nan})


def float_from_bits(bits, type_name):
    if type_name == "bf16":
        return float_from_bits(bits << 16, "f32")
    packing = FLOAT_PACKING[type_name]
    return struct.unpack(packing, bits.to_bytes(struct.calcsize(packing), "little"))[0]


def float_bits(x, type_name):
    """It fails unless the type holds x exactly, so that a case means what it says."""
    if type_name == "bf16":
        bits = float_bits(x, "f32") >> 16
    else:
        bits = int.from_bytes(struct.pack(FLOAT_PACKING[type_name], x), "little")
    assert math.isnan(x) or float_from_bits(bits, type_name) == x, f"{type_name} cannot hold {x}"
    return bits


def json_float(x):
    return float(x) if math.isfinite(x) else str(x)


def members_for(value):
    """The members that `dump --format jsonl` would give a value such as "f32 1, 2"."""
    type_name, expressions = value.split(maxsplit=1)
    components = evaluate(f"[{expressions}]")
    members = {"value": components}
    if type_name == "bool":
        members["value"] = [bool(x) for x in components]
    elif type_name in FLOAT_TYPES:
        members["value"] = [json_float(x) for x in components]
        members["bits"] = [float_bits(x, type_name) for x in components]
    if len(components) > 1:
        return {"type": f"{type_name}x{len(components)}", **members}
    return {"type": type_name, **{key: items[0] for key, items in members.items()}}


def write_dump(path, elements):
    """Each element is a tag, its axes, an index, and the members for its value."""
    with open(path, "w", encoding="utf-8") as file:
        for tag, axes, index, members in elements:
            entry = {"dispatch": 0, "thread": 0, "tag": tag, "kind": "tensor", "index": index, "axes": axes}
            print(json.dumps({**entry, **members}), file=file)


def write_values(path, values):
    """Logs value i twice: as the first element of a tensor called i, and as element i of one called "mixed".

    Every tensor ends with an element that is the same in all traces, so that none is empty.
    """
    elements = []
    for i, value in enumerate(values):
        is_written = value != "unwritten"
        type_name = value.split()[0] if is_written else "u8"
        elements.append((f"case{i}", "N:2", [1], members_for(f"{type_name} 0")))
        if is_written:
            elements.append((f"case{i}", "N:2", [0], members_for(value)))
            axes = f"M:{len(values) // TABLE_SIDE + 1}, N:{TABLE_SIDE}"
            elements.append(("mixed", axes, divmod(i, TABLE_SIDE), members_for(value)))
    write_dump(path, elements)


# ---- Errors ----

ERRORS = read_cases("errors.txt")
EXPECTED_ERRORS = [(a, b, float(evaluate(error))) for a, b, error in ERRORS]


@pytest.fixture
def error_traces():
    write_values("a.jsonl", [a for a, _, _ in ERRORS])
    write_values("b.jsonl", [b for _, b, _ in ERRORS])
    return "a.jsonl", "b.jsonl"


def diff_by_tag(*arguments):
    return {tag["tag"]: tag for tag in json.loads(run("diff", *arguments, "--json", status=1).stdout)["tags"]}


def fails(tag):
    return tag["differing"] + tag["only_a"] + tag["only_b"] > 0


def test_the_command_line_gives_each_error(error_traces):
    exact = diff_by_tag(*error_traces)
    lenient = diff_by_tag(*error_traces, "--atol", repr(sys.float_info.max))
    found = []
    for i, (a, b, _) in enumerate(ERRORS):
        tag = f"case{i}"
        error = math.inf if fails(lenient[tag]) else exact[tag]["max_abs"]
        assert fails(exact[tag]) == (error > 0), (a, b)
        found.append((a, b, error))
    assert found == EXPECTED_ERRORS


def test_the_page_gives_each_error(show, error_traces):
    page = show(*error_traces)
    page.evaluate(CHOOSE_ERRORS)
    panels = page.evaluate(PANELS)
    alone = [(a, b, float(panels[f"case{i}"][0])) for i, (a, b, _) in enumerate(ERRORS)]
    mixed = [(a, b, float(panels["mixed"][i])) for i, (a, b, _) in enumerate(ERRORS)]
    assert alone == EXPECTED_ERRORS
    assert mixed == EXPECTED_ERRORS


# ---- The text of values ----

VALUES = read_cases("values.txt")


def printed_values(path, tag):
    """The column "value" of `gputrace dump`. Columns are at least two spaces apart."""
    lines = run("dump", path, "--where", f"tag == {tag}").stdout.splitlines()
    rows = [re.split(r"\s{2,}", line.strip()) for line in lines]
    column = rows[0].index("value")
    return [row[column] for row in rows[1:]]


def test_the_command_line_prints_each_value():
    write_values("t.jsonl", [value for value, _ in VALUES])
    assert printed_values("t.jsonl", "mixed") == [text for _, text in VALUES]


def test_the_page_prints_each_value(show):
    write_values("t.jsonl", [value for value, _ in VALUES])
    panels = show("t.jsonl").evaluate(PANELS)
    assert [[value, panels[f"case{i}"][0]] for i, (value, _) in enumerate(VALUES)] == VALUES
    assert [[value, panels["mixed"][i]] for i, (value, _) in enumerate(VALUES)] == VALUES


def float_patterns(type_name):
    """Every positive value of a 16-bit type. Of a wider one, each power of two, and some at random."""
    if type_name in ("f16", "bf16"):
        return list(range(2**15))
    width, fraction_bits = {"f32": (32, 23), "f64": (64, 52)}[type_name]
    generator = random.Random(1)
    powers = range(0, 2 ** (width - 1), 2**fraction_bits)
    return [*powers, *(generator.getrandbits(width) for _ in range(10_000))]


@pytest.mark.parametrize("type_name", FLOAT_TYPES)
def test_the_page_prints_floats_as_the_command_line_does(show, type_name):
    patterns = float_patterns(type_name)
    values = [json_float(float_from_bits(bits, type_name)) for bits in patterns]
    write_dump("t.jsonl", (("T", "N", [i], {"type": type_name, "value": x}) for i, x in enumerate(values)))
    texts = show("t.jsonl").evaluate(f"""{{
        const data = JSON.parse(document.getElementById('data').textContent);
        const tensor = new LoggedTensor(data.traces[0].tensors[0]);
        Array.from({{ length: {len(patterns)} }}, (_, i) => valueText(tensor.at([i])));
    }}""")
    printed = printed_values("t.jsonl", "T")
    assert len(printed) == len(patterns)
    assert len(set(printed)) == len(set(values))
    assert [pair for pair in zip(texts, printed, strict=True) if pair[0] != pair[1]] == []


# ---- Views ----

VIEWS = [[view.replace("\\t", "\t"), *rest] for view, *rest in read_cases("views.txt")]
ACCEPTED_VIEWS = [case for case in VIEWS if len(case) == 3]
REFUSED_VIEWS = [case for case in VIEWS if len(case) == 2]
AXES = "iter:2, one:1, M:3, N:4"


@pytest.fixture
def view_trace():
    elements = [
        ("T", AXES, [i, 0, m, n], {"type": "i32", "value": 100 * i + 10 * m + n})
        for i, m, n in itertools.product(range(2), range(3), range(4))
    ]
    write_dump("t.jsonl", elements)
    return "t.jsonl"


def rows_text(rows):
    return "; ".join(" ".join(map(str, row)) for row in rows)


def as_rows(values):
    while not (isinstance(values, list) and isinstance(values[0], list)):
        values = [values]
    return values


def test_the_command_line_reads_each_view(view_trace):
    for view, written_back, elements in ACCEPTED_VIEWS:
        answer = json.loads(run("tensor", view_trace, "--view", view, "--json").stdout)
        assert [view, answer["view"], rows_text(as_rows(answer["values"]))] == [view, written_back, elements]
    for view, message in REFUSED_VIEWS:
        assert (
            f": {message}; the axes are {AXES}\n"
            in run("tensor", view_trace, "--view", view, status=2).stderr
        )


def test_the_page_reads_each_view(show, view_trace):
    page = show(view_trace)
    for view, written_back, elements in ACCEPTED_VIEWS:
        page.type(".tensor input[type=text]", view)
        assert [view, rows_text(page.table_cells(".cells"))] == [view, elements]
        text = page.evaluate(f"""{{
            const tensor = JSON.parse(document.getElementById('data').textContent).traces[0].tensors[0];
            viewText(parseView({json.dumps(view)}, tensor), tensor.axes);
        }}""")
        assert text == written_back
    for view, message in REFUSED_VIEWS:
        page.type(".tensor input[type=text]", view)
        assert [view, *page.texts(".tensor .status")] == [view, f"{message}; the axes are {AXES}"]
