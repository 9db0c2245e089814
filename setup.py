"""Has the Makefile build libgputrace and the programs, and put them in the package's _native folder."""

import os
import re
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithMake(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        folder = Path("python" if self.inplace else self.build_lib, "gputrace/_native").resolve()
        subprocess.run(["make", f"-j{os.cpu_count()}", "python-native", f"NATIVE={folder}"], check=True)


Path("build/python").mkdir(parents=True, exist_ok=True)
setup(
    version=re.findall(r'GPUTRACE_VERSION "(.*)"', Path("trace/include/gputrace.h").read_text())[0],
    ext_modules=[Extension("gputrace._native", [])],
    cmdclass={"build_ext": BuildWithMake},
    options={"build": {"build_base": "build/python"}, "egg_info": {"egg_base": "build/python"}},
)
