"""ncnn: a network of one layer takes the roots of 128 numbers, of which one is -1."""

from pathlib import Path

import ncnn
import numpy as np

NETWORK = """7767517
2 2
Input input 0 1 x
UnaryOp root 1 1 x y 0=5
"""


def main():
    Path("net.param").write_text(NETWORK)
    Path("net.bin").write_bytes(b"")
    values = np.arange(128, dtype=np.float32) ** 2
    values[37] = -1

    with ncnn.Net() as net:
        net.opt.use_vulkan_compute = True
        net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
        net.set_vulkan_device(0)
        net.load_param("net.param")
        net.load_model("net.bin")
        with net.create_extractor() as extractor:
            extractor.input("x", ncnn.Mat(values))
            _, result = extractor.extract("y")
            print(*np.array(result))


main()
ncnn.destroy_gpu_instance()
