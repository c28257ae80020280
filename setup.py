"""Compiles each module that has a .pxd beside it. Without a C compiler the same modules run interpreted."""

import os
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Types come from the .pxd files alone; the annotations in the .py files are for mypy.
DIRECTIVES = {"language_level": 3, "annotation_typing": False, "auto_pickle": False}
# A fused multiply-add rounds differently from the interpreter, and both must give the same bytes.
FLAGS = [] if sys.platform == "win32" else ["-O2", "-g0", "-ffp-contract=off"]


class BuildKernels(build_ext):
    def build_extensions(self) -> None:
        if not self.compiler_works():
            self.warn("no working C compiler: tickwire will run interpreted")
            self.extensions = []
            return
        from Cython.Build import cythonize

        for extension in self.extensions:
            (translated,) = cythonize(
                [extension], build_dir="build/cython", include_path=["src"], compiler_directives=DIRECTIVES, quiet=True
            )
            extension.sources = translated.sources
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()

    def compiler_works(self) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("#include <Python.h>\n")
            try:
                self.compiler.compile([str(probe)], output_dir=folder)
            except Exception:  # The error's class differs between platforms and setuptools versions.
                return False
        return True


setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=[
        Extension(
            ".".join(pxd.relative_to("src").with_suffix("").parts),
            [pxd.with_suffix(".py").as_posix()],
            extra_compile_args=FLAGS,
        )
        for pxd in sorted(Path("src").rglob("*.pxd"))
    ],
)
