"""Runs inside Pyodide, and writes the pack's two zips to /out. Each module that a start imports is compiled."""

import importlib.util
import marshal
import sys
import zipfile
from pathlib import Path

STANDARD_LIBRARY = next(path for path in sys.path if path.endswith(".zip"))
PACKAGES = Path("/packages")
# It finds what to import lazily in its own source.
READS_ITSELF = ("anyio/__init__.py",)
# In a header of bytecode: it is not checked against any source.
UNCHECKED = (1).to_bytes(4, "little") + bytes(8)


def write_zip(path: str, files: dict[str, bytes], used: set[str]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            if name in used and name not in READS_ITSELF:
                code = compile(content, name, "exec", dont_inherit=True)
                name, content = f"{name}c", importlib.util.MAGIC_NUMBER + UNCHECKED + marshal.dumps(code)
            # An entry of our own has a fixed date, so the same input gives the same pack.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def imported_from(root: str) -> set[str]:
    paths = [getattr(module, "__file__", None) or "" for module in list(sys.modules.values())]
    return {path.removeprefix(f"{root}/") for path in paths if path.startswith(root) and path.endswith(".py")}


for wheel in Path("/wheels").glob("*.whl"):
    with zipfile.ZipFile(wheel) as contents:
        contents.extractall(PACKAGES)
sys.path.append(str(PACKAGES))
sys.dont_write_bytecode = True
importlib.import_module("workbook.prepare").prepare()

with zipfile.ZipFile(STANDARD_LIBRARY) as standard:
    standard_files = {name: standard.read(name) for name in standard.namelist()}
write_zip("/out/python-stdlib.zip", standard_files, imported_from(STANDARD_LIBRARY))

wanted = [path for path in PACKAGES.rglob("*") if path.is_file() and path.suffix != ".pyi" and path.name != "RECORD"]
package_files = {str(path.relative_to(PACKAGES)): path.read_bytes() for path in wanted}
write_zip("/out/python-packages.zip", package_files, imported_from(str(PACKAGES)))
