"""`gputrace report` of a whole recording, in a browser."""

import subprocess
from pathlib import Path

from conftest import require_device, run

pytest_plugins = ["browser"]

# Run 8 times on zeros, it adds t to element t each time, and makes element 5 NaN in dispatch 2.
KERNEL = """#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { float v[]; };
void main() { uint t = gl_GlobalInvocationID.x; v[t] += float(t); if (t == 5 && v[t] == 15.0) v[t] = sqrt(-v[t]); }
"""


def test_the_page_lists_the_dispatches_and_draws_the_first_nan(show):
    require_device()
    Path("k.comp").write_text(KERNEL)
    subprocess.run(["glslc", "-g", "k.comp", "-o", "k.spv"], check=True)
    run("record", "--max-per-kernel", "0", "-o", "rec", "--", "client", "batch", "1", "8")

    page = show("rec")
    assert page.texts("h1") == ["rec"]
    assert "first NaN: dispatch 2 (k.comp)" in page.texts("#dispatches pre")[0]
    headings = [text for text in page.texts("#outputs > h3") if text.startswith("dispatch")]
    assert headings == [f"dispatch {number}, binding 0" for number in (2, 7, 6, 5, 4, 3)]
    assert len(page.texts("#outputs .tensor")) == len(headings)
    assert "the heat maps of 2 outputs" in page.texts("#left-out li")[0]
