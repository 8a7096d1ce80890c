"""outplay loads many modules on first use, and knows its compiled code by its source files."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

hiddenimports = collect_submodules("outplay", lambda name: "pyinstaller" not in name, "ignore")
datas = collect_data_files("outplay")
module_collection_mode = "pyz+py"
