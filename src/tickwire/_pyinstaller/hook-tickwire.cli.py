"""The `tickwire` command finds its commands and demos by listing their packages."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

hiddenimports = [*collect_submodules("tickwire.cli.commands"), *collect_submodules("tickwire.demos")]
datas = collect_data_files("tickwire.cli", include_py_files=True, includes=["templates/*.py", "templates/*.md"])
