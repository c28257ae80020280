"""Compiles each module that has a .pxd beside it. Without a C compiler the same modules run interpreted.

With TICKWIRE_ABI3=1 they use only Python's limited API, so that one wheel serves 3.11 and every later version.
"""

import os
import re
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Types come from the .pxd files alone; the annotations in the .py files are for mypy.
DIRECTIVES = {"language_level": 3, "annotation_typing": False, "auto_pickle": False}
# A fused multiply-add rounds differently from the interpreter, and both must give the same bytes.
# Warnings are off, because they are about C that Cython wrote.
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off", "-w"]
if os.environ.get("TICKWIRE_SANITIZE"):  # See .ci/sanitize.
    FLAGS += ["-Og", "-g1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
ABI3 = os.environ.get("TICKWIRE_ABI3", "0") not in ("", "0")
# Its own build folder keeps the other kind of module out of the wheel.
ABI3_OPTIONS = {"bdist_wheel": {"py_limited_api": "cp311"}, "build": {"build_base": "build/abi3"}}
MAX_JOBS = 16
HEADER = "# A header"
"""A .pxd that starts so stands in for its module in compiled code, and the module is left as it is."""


class BuildKernels(build_ext):
    def run(self) -> None:
        # A module that has lost its .pxd would otherwise stay hidden behind its last build.
        for folder in (self.build_lib, "src") if self.inplace else (self.build_lib,):
            for built in built_in(folder):
                if not Path("src", built.parent.relative_to(folder), built.name.partition(".")[0] + ".pxd").exists():
                    built.unlink()
        super().run()

    def build_extensions(self) -> None:
        if not self.compiler_works():
            self.warn("no working C compiler: tickwire will run interpreted")
            self.extensions = []
            for built in built_in(self.build_lib):  # They may be older than their source, and must not be packed.
                built.unlink()
            return
        from Cython.Build import cythonize

        forget_outdated(self.extensions)
        self.parallel = self.parallel or min(os.cpu_count() or 1, MAX_JOBS)
        translated = cythonize(
            self.extensions,
            build_dir="build/cython",
            include_path=["src"],
            compiler_directives=DIRECTIVES | {"show_performance_hints": bool(self.distribution.verbose)},
            nthreads=self.parallel,
            quiet=True,
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
        super().build_extensions()

    def get_ext_filename(self, fullname: str) -> str:
        if sysconfig.get_platform().startswith("win") and sys.platform != "win32":  # Cross-compiled by .ci/wheels.
            return os.path.join(*fullname.split(".")) + ".pyd"
        return super().get_ext_filename(fullname)

    def compiler_works(self) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("#include <Python.h>\n")
            try:
                self.compiler.compile([str(probe)], output_dir=folder)
            except Exception:  # The error's class differs between platforms and setuptools versions.
                return False
        return True


def forget_outdated(extensions: list[Extension]) -> None:
    """Cython does not follow `from package cimport module`, so it misses a change to a header or to what that uses."""
    headers = [types for types in Path("src").rglob("*.pxd") if types.read_text().startswith(HEADER)]
    for header in headers:
        used = re.findall(r"^from (tickwire\S+) cimport", header.read_text(), re.MULTILINE)
        paths = [header, *(Path("src", *name.split(".")).with_suffix(".pxd") for name in used)]
        changed_at = max(path.stat().st_mtime for path in paths)
        for source in (Path(extension.sources[0]) for extension in extensions):
            translated = Path("build/cython", source).with_suffix(".c")
            is_old = translated.exists() and translated.stat().st_mtime < changed_at
            if is_old and re.search(rf"cimport {header.stem}$", source.with_suffix(".pxd").read_text(), re.MULTILINE):
                translated.unlink()


def built_in(folder: str) -> list[Path]:
    return [path for suffix in ("so", "pyd") for path in Path(folder).glob(f"tickwire/**/*.{suffix}")]


def kernel(types: Path) -> Extension:
    return Extension(
        ".".join(types.relative_to("src").with_suffix("").parts),
        [types.with_suffix(".py").as_posix()],
        extra_compile_args=FLAGS,
        extra_link_args=[flag for flag in FLAGS if flag.startswith("-fsanitize")],
        define_macros=[("Py_LIMITED_API", "0x030B0000")] if ABI3 else [],
        py_limited_api=ABI3,
    )


if __name__ == "__main__":  # Cython's worker processes may import this file.
    setup(
        cmdclass={"build_ext": BuildKernels},
        ext_modules=[
            kernel(types) for types in sorted(Path("src").rglob("*.pxd")) if not types.read_text().startswith(HEADER)
        ],
        options=ABI3_OPTIONS if ABI3 else {},
    )
