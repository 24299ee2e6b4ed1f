"""Runs inside Pyodide. Joins /wheels and /packages into /out/packages.zip, and puts each compiled module beside it."""

import zipfile
from pathlib import Path

PACKAGES = Path("/packages")

for wheel in Path("/wheels").glob("*.whl"):
    with zipfile.ZipFile(wheel) as contents:
        contents.extractall(PACKAGES)

with zipfile.ZipFile("/out/packages.zip", "w") as archive:
    for path in sorted(PACKAGES.rglob("*")):
        name = str(path.relative_to(PACKAGES))
        if path.suffix == ".so":
            # Named as it is imported, which is how `EXTENSIONS` in boot.ts knows it.
            path.rename(Path("/out", name.partition(".")[0].replace("/", ".")))
        elif path.is_file() and path.suffix != ".pyi" and path.name != "RECORD":
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=9)
