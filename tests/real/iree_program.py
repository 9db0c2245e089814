"""IREE: doubles a 16 x 64 matrix in a product, and takes its softmax. An overflow makes row 3 NaN.

`iree_program.py compile` writes softmax.vmfb, and `iree_program.py` runs that.
"""

import sys
from pathlib import Path

import numpy as np

SOURCE = """
func.func @main(%x: tensor<16x64xf32>, %w: tensor<64x64xf32>) -> tensor<16x64xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<16x64xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<16x64xf32>) -> tensor<16x64xf32>
  %product = linalg.matmul ins(%x, %w : tensor<16x64xf32>, tensor<64x64xf32>)
                           outs(%start : tensor<16x64xf32>) -> tensor<16x64xf32>
  %result = linalg.softmax dimension(1) ins(%product : tensor<16x64xf32>)
                           outs(%empty : tensor<16x64xf32>) -> tensor<16x64xf32>
  return %result : tensor<16x64xf32>
}
"""
MODULE = Path("softmax.vmfb")


def compile_module():
    import iree.compiler

    MODULE.write_bytes(iree.compiler.compile_str(SOURCE, target_backends=["vulkan-spirv"]))


def run_module():
    import iree.runtime

    module = iree.runtime.load_vm_flatbuffer(MODULE.read_bytes(), driver="vulkan")
    x = np.zeros((16, 64), np.float32)
    x[3, 5] = 3e38
    print(*module.main(x, 2 * np.eye(64, dtype=np.float32)).to_host()[:, 0])


if sys.argv[1:] == ["compile"]:
    compile_module()
else:
    run_module()
