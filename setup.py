"""Compiles each module that has a .pxd beside it. Without a C compiler the same modules run interpreted.

With TICKWIRE_ABI3=1 they use only Python's limited API, so that one wheel serves 3.11 and every later version.
With TICKWIRE_COMPILE=0 nothing is compiled.
"""

import gc
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Types come from the .pxd files alone; the annotations in the .py files are for mypy.
DIRECTIVES = {"language_level": 3, "annotation_typing": False, "auto_pickle": False, "emit_code_comments": False}
PUBLIC = {"tickwire.schema.vectors"}
"""Their functions keep signatures and annotations. In the rest they are built-ins, which takes a tenth less C."""
SHARED = "tickwire._cython"
"""Holds the support code, such as memoryviews, that would otherwise be more than half of each kernel."""
HOT = {
    f"tickwire.{package}.{module}"
    for package, modules in {
        "prediction": "rewinding sampler",
        "replay": "decoder staging",
        "replication": "bit_reader bit_writer",
        "replication.client": "display mirror",
        "replication.server": "candidates capture encoder grid ledger scan sharing updates viewer",
        "world": "accessors",
    }.items()
    for module in modules.split()
}
"""Where profiles of the benchmarks have their time. Only these gain enough from -O2, which takes half as long again."""
# A fused multiply-add rounds differently from the interpreter, and both must give the same bytes.
# Warnings are off, because they are about C that Cython wrote.
FLAGS = ["-g0", "-ffp-contract=off", "-fno-plt", "-w"]
# Cython marks the code that runs once, at import, which need not be optimised. Clang ignores `optimize`.
FLAGS += ['-DCYTHON_SMALL_CODE=__attribute__((cold,optimize("O0")))']
IDLE_PASSES = """
    tree-pta ipa-modref ipa-reference tree-dse dse tree-sink tree-slsr tree-reassoc tree-copy-prop cprop-registers
    split-wide-types schedule-insns2 tree-pre code-hoisting tree-tail-merge crossjumping gcse tree-vectorize
    store-merging ipa-cp ipa-sra ipa-icf partial-inlining rerun-cse-after-loop cse-follow-jumps
"""
"""gcc's passes that gain next to nothing on what Cython writes."""
HOT_PASSES = """
    tree-dominator-opts thread-jumps tree-bit-ccp if-conversion if-conversion2 forward-propagate ssa-phiopt
    tree-loop-optimize move-loop-invariants
"""
"""Those that earn their time only in `HOT`. The other kernels spend theirs in calls of Python's library."""
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow"] if os.environ.get("TICKWIRE_SANITIZE") else []
ABI3 = os.environ.get("TICKWIRE_ABI3", "0") not in ("", "0")
MACROS = [("Py_LIMITED_API", "0x030B0000")] if ABI3 else []
COMPILE = os.environ.get("TICKWIRE_COMPILE") != "0"
# Its own build folder keeps the other kind of module out of the wheel.
ABI3_OPTIONS = {"bdist_wheel": {"py_limited_api": "cp311"}, "build": {"build_base": "build/abi3"}}
MAX_JOBS = 16
ADVICE = {
    "win32": "To compile it, install Microsoft's C++ Build Tools.",
    "darwin": "To compile it, run `xcode-select --install`.",
}.get(sys.platform, "To compile it, install gcc and Python's headers: on Debian, gcc and python3-dev.")
HEADER = "# A header"
"""A .pxd that starts so stands in for its module in compiled code, and the module is left as it is."""


class BuildKernels(build_ext):
    def run(self) -> None:
        # A module that has lost its .pxd would otherwise stay hidden behind its last build.
        names = {extension.name for extension in self.extensions}
        for folder in (self.build_lib, "src") if self.inplace else (self.build_lib,):
            for built in built_in(folder):
                if ".".join([*built.parent.relative_to(folder).parts, built.name.partition(".")[0]]) not in names:
                    built.unlink()
        super().run()

    def build_extensions(self) -> None:
        if not (COMPILE and self.compiler_works()):
            if COMPILE:
                print(f"no working C compiler: tickwire will run interpreted, and slower. {ADVICE}", file=sys.stderr)
            self.extensions = []
            for built in built_in(self.build_lib):  # They may be older than their source, and must not be packed.
                built.unlink()
            return
        self.is_gcc = self.compiler_is_gcc()
        self.prelude = self.precompile() if self.is_gcc and not SANITIZERS else []
        forget_outdated()
        gc.set_threshold(1_000_000)  # At the usual threshold, half of Cython's time goes to collecting.
        progress = Progress(len(self.extensions))
        # Cython translates in this thread, while compilers work on what it has finished.
        pool = ThreadPoolExecutor(self.parallel or min(os.cpu_count() or 1, MAX_JOBS))
        try:
            builds = [pool.submit(self.compile, self.translate(extension), progress) for extension in self.extensions]
            for build in builds:
                build.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def translate(self, extension: Extension) -> Extension:
        from Cython.Build import cythonize

        own = {"binding": extension.name in PUBLIC, "show_performance_hints": bool(self.distribution.verbose)}
        [translated] = cythonize(
            [extension],
            build_dir="build/cython",
            include_path=["src"],
            compiler_directives=DIRECTIVES | own,
            shared_utility_qualified_name=SHARED,
            quiet=True,
        )
        extension.sources = translated.sources
        return extension

    def compile(self, extension: Extension, progress: "Progress") -> None:
        extension.extra_compile_args, extension.extra_link_args = self.flags_for(extension.name), SANITIZERS
        built = Path(self.get_ext_fullpath(extension.name))
        was = built.exists() and built.stat().st_mtime
        self.build_extension(extension)
        progress.advance(extension.name, was_built=built.stat().st_mtime != was)

    def flags_for(self, name: str) -> list[str]:
        if self.compiler.compiler_type == "msvc":
            return ["/fp:precise"]
        if SANITIZERS:  # See .ci/sanitize.
            return [*FLAGS, "-Og", "-g1", *SANITIZERS, "-fno-sanitize-recover=all"]
        level, skipped = ("-O2", IDLE_PASSES) if name in HOT else ("-O1", IDLE_PASSES + HOT_PASSES)
        return [*FLAGS, level, *(without(skipped) if self.is_gcc else ()), *self.prelude]

    def precompile(self) -> list[str]:
        """Reads Python.h once for all kernels, and returns the flags that use it. If gcc cannot, it reads the text."""
        header, compiled = Path(self.build_temp, "prelude.h"), Path(self.build_temp, "prelude.h.gch")
        if not compiled.exists() or compiled.stat().st_mtime < Path("setup.py").stat().st_mtime:
            header.parent.mkdir(parents=True, exist_ok=True)
            header.write_text("#define PY_SSIZE_T_CLEAN\n#include <Python.h>\n")
            options = [*(f"-D{name}={value}" for name, value in MACROS), *(f"-I{each}" for each in self.include_dirs)]
            subprocess.run([*self.compiler.compiler_so, *FLAGS, "-O1", *options, "-xc-header", header, "-o", compiled])
        return ["-include", str(header)]

    def get_ext_filename(self, fullname: str) -> str:
        if sysconfig.get_platform().startswith("win") and sys.platform != "win32":  # Cross-compiled by .ci/wheels.
            return os.path.join(*fullname.split(".")) + ".pyd"
        return super().get_ext_filename(fullname)

    def compiler_is_gcc(self) -> bool:
        """Whether it knows those passes. Clang may be called gcc, and an old gcc lacks some."""
        if self.compiler.compiler_type == "msvc":
            return False
        command = [*self.compiler.compiler_so, *without(IDLE_PASSES + HOT_PASSES), "-fsyntax-only", "-xc", "-"]
        return subprocess.run(command, input=b"", capture_output=True).returncode == 0

    def compiler_works(self) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("#include <Python.h>\n")
            try:
                self.compiler.compile([str(probe)], output_dir=folder)
            except Exception:  # The error's class differs between platforms and setuptools versions.
                return False
        return True


class Progress:
    """Counts the kernels, and names those that were not up to date. In a terminal it keeps to one line."""

    def __init__(self, total: int) -> None:
        self.total, self.done, self.has_spoken = total, 0, False
        self.lock = threading.Lock()

    def advance(self, name: str, was_built: bool) -> None:
        with self.lock:
            self.done += 1
            line = f"compiling the kernels: {self.done} of {self.total}"
            self.has_spoken |= was_built
            if sys.stderr.isatty() and self.has_spoken:
                print(f"\r{line}", end="\n" if self.done == self.total else "", file=sys.stderr, flush=True)
            elif was_built:
                print(f"{line}, {name}", file=sys.stderr, flush=True)


def forget_outdated() -> None:
    """Removes the C that Cython would wrongly keep.

    It misses a change to this file. Nor does it follow `from package cimport module`, so it misses a change to a header
    or to what that uses.
    """
    for translated in Path("build/cython").rglob("*.c"):
        types = translated.relative_to("build/cython").with_suffix(".pxd")
        if any(translated.stat().st_mtime < path.stat().st_mtime for path in used_by(types, {Path("setup.py")})):
            translated.unlink()


def used_by(types: Path, found: set[Path]) -> set[Path]:
    """Adds a .pxd to `found`, with all that it cimports, directly or not."""
    if types not in found and types.exists():
        found.add(types)
        for module, name in re.findall(r"^from (tickwire\S*) cimport (\w+)", types.read_text(), re.MULTILINE):
            for path in Path("src", *module.split(".")), Path("src", *module.split("."), name):
                used_by(path.with_suffix(".pxd"), found)
    return found


def without(passes: str) -> list[str]:
    return [f"-fno-{name}" for name in passes.split()]


def is_header(types: Path) -> bool:
    return types.read_text(encoding="utf-8").startswith(HEADER)


def built_in(folder: str) -> list[Path]:
    return [path for suffix in ("so", "pyd") for path in Path(folder).glob(f"tickwire/**/*.{suffix}")]


def extension(name: str, sources: list[str]) -> Extension:
    return Extension(name, sources, define_macros=MACROS, py_limited_api=ABI3)


kernels = [
    extension(".".join(types.relative_to("src").with_suffix("").parts), [types.with_suffix(".py").as_posix()])
    for types in sorted(Path("src").rglob("*.pxd"))
    if not is_header(types)
]
setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=[extension(SHARED, []), *kernels],
    options=ABI3_OPTIONS if ABI3 else {},
)
