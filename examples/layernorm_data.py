"""Writes x.npy, an input for layernorm.comp, and expected.npy, the result that it should give."""

import numpy as np

row, column = np.indices((16, 48))
x = (np.sin(7 * row + 3 * column) + row / 10).astype(np.float32)
expected = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)

np.save("x.npy", x)
np.save("expected.npy", expected)
