"""The arena's page for browsers."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("tickwire.demos")
