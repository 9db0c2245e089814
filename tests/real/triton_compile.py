"""Compiles kernels that log for a GPU that need not be here, and prints some facts about each as JSON."""

import json
import os
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import gputrace.triton as dbg

sys.path.append(os.environ["ROOT"] + "/examples")
from triton_matmul import matmul

TARGETS = {"sm_90": GPUTarget("cuda", 90, 32), "gfx942": GPUTarget("hip", "gfx942", 64)}


@triton.jit
def large(a, b, c, M, N, K, debug, BLOCK: tl.constexpr):
    n = tl.arange(0, BLOCK)
    k = tl.arange(0, 32)
    acc = tl.zeros((BLOCK, BLOCK), tl.float32)
    for step in range(K):
        left = tl.load(a + n[:, None] * K + k[None, :] + step).to(tl.float16)
        acc = tl.dot(left, tl.load(b + k[:, None] * N + n[None, :] + step).to(tl.float16), acc)
        dbg.log(debug, "acc[iter, M, N]", acc, (step, 0, 0), n[:, None] < M)
        dbg.watch_nan(debug, "acc", acc, (step, 0, 0))
    tl.store(c + n[:, None] * N + n[None, :], acc)


@triton.jit
def every_form(a, b, c, M, N, K, debug, BLOCK: tl.constexpr):
    n = tl.arange(0, BLOCK)
    x = tl.load(a + n)
    dbg.log(debug, "scalar", M, mask=N > 0)
    dbg.log(debug, "literal[P]", 1.5, (K,))
    dbg.log(debug, "pointers", a + n)
    dbg.log(debug, "four", x[:, None].to(tl.bfloat16), (0, 1, n[:, None], 0))
    dbg.watch_nan(debug, "double", x.to(tl.float64))
    dbg.watch_nan(debug, "byte", x.to(tl.float8e5))
    dbg.watch_nan(debug, "integer", n)
    dbg.log(debug, "x[i + 1]", x, (n.to(tl.int64),))
    dbg.check(debug, "holds", K > 0)


def facts(kernel, block, logs=True):
    signature = dict.fromkeys("abc", "*fp32") | dict.fromkeys("MNK", "i32")
    signature |= {"debug": "*i32" if logs else "constexpr", "BLOCK": "constexpr"}
    constants = {"BLOCK": block} if logs else {"BLOCK": block, "debug": None}
    source = triton.compiler.ASTSource(kernel, signature, constants)
    compiled = triton.compile(source, target=TARGETS[sys.argv[1]], options={"num_warps": 8})
    assert compiled.asm.get("cubin") or compiled.asm["hsaco"]
    assembly = compiled.asm.get("ptx") or compiled.asm["amdgcn"]
    return {
        "atomics": assembly.count("atom.") + assembly.count("_atomic_"),
        "shared": compiled.metadata.shared,
    }


results = {
    "example": facts(matmul, 16),
    "example without": facts(matmul, 16, logs=False),
    "large": facts(large, 128),
    "large without": facts(large, 128, logs=False),
    "every form": facts(every_form, 64),
}
print(json.dumps(results))
