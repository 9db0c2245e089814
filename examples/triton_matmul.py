"""A Triton matrix product with a planted bug, and how gputrace finds it: python triton_matmul.py

Without a GPU, set TRITON_INTERPRET=1.
"""
# mypy: disable-error-code="untyped-decorator"

import torch
import triton
import triton.language as tl

import gputrace
import gputrace.triton as dbg


@triton.jit
def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, M: int, N: int, K: int, debug: tl.tensor, BLOCK: tl.constexpr
) -> None:
    rows = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    columns = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = (rows[:, None] < M) & (columns[None, :] < N)
    acc = tl.zeros((BLOCK, BLOCK), tl.float32)
    for step in range(tl.cdiv(K, BLOCK)):
        k = step * BLOCK + tl.arange(0, BLOCK)
        left = tl.load(a + rows[:, None] * K + k[None, :], (rows[:, None] < M) & (k[None, :] < K), 0)
        # The bug: the columns are compared with M, where N was meant.
        right = tl.load(b + k[:, None] * N + columns[None, :], (k[:, None] < K) & (columns[None, :] < M), 0)
        acc = tl.dot(left, right, acc, input_precision="ieee")
        dbg.log(debug, "acc[iter, M, N]", acc, (step, rows, columns), inside)
        dbg.watch_nan(debug, "acc", acc, (step, rows, columns), inside)
    dbg.check(debug, "nonzero[M, N]", acc != 0, (rows, columns), inside)
    tl.store(c + rows[:, None] * N + columns[None, :], acc, inside)


def main() -> None:
    M, N, K, BLOCK = 40, 44, 48, 16
    debug = dbg.DebugBuffer()
    torch.manual_seed(0)
    a, b, c = (torch.rand(shape, device=debug.tensor.device) for shape in ((M, K), (K, N), (M, N)))

    matmul[triton.cdiv(N, BLOCK), triton.cdiv(M, BLOCK)](a, b, c, M, N, K, debug.tensor, BLOCK)
    trace = debug.collect(matmul)
    trace.save("matmul.bin")
    print(trace)
    print(gputrace.diff(trace, a @ b, tag="acc", atol=1e-4))


if __name__ == "__main__":
    main()
