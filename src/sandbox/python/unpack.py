"""The first code to run: puts the pack's packages where Python finds them."""

import site
import sys
import zipfile

PACKAGES = "/lib/packages.zip"
# A compiled module cannot be imported from a zip, so its package has to be real files.
WITH_COMPILED_MODULES = ("pydantic_core/", "rpds/")

with zipfile.ZipFile(PACKAGES) as packages:
    names = [name for name in packages.namelist() if name.startswith(WITH_COMPILED_MODULES)]
    packages.extractall(site.getsitepackages()[0], names)
sys.path = [path for path in sys.path if path] + [PACKAGES]
sys.dont_write_bytecode = True
