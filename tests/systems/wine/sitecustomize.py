"""Makes imports quick under Wine, where each look at a file is a call to two other processes.

Python looks about six times for each module. The folders of Python and of Upcard do not change
during a test, so here each is listed once. All other folders, such as a bot's, are left to Python.
"""

import marshal
import os
import sys
from contextlib import suppress
from importlib import machinery

CHECKOUT = __file__.rsplit(os.sep, 4)[0]
INSTALLED = sys.base_prefix + os.sep
STILL = INSTALLED, f"{CHECKOUT}\\sdk\\", f"{CHECKOUT}\\server\\"
BYTECODE_HEADER = 16
listings = {}


def candidates(folder, module):
    """The names in this folder that may be this module."""
    if folder not in listings:
        listings[folder] = {}
        with suppress(OSError):
            for name in os.listdir(folder):  # noqa: PTH208 (pathlib is one more import)
                if "." not in name or name.endswith((".py", ".pyd")):
                    listings[folder].setdefault(name.partition(".")[0], []).append(name)
    return listings[folder].get(module)


class InstalledLoader(machinery.SourceFileLoader):
    """Nobody edits an installed file, so its bytecode is not compared with it."""

    def get_code(self, fullname):
        folder, _, name = self.path.rpartition(os.sep)
        cached = rf"{folder}\__pycache__\{name[:-3]}.{sys.implementation.cache_tag}.pyc"
        try:
            file = os.open(cached, os.O_RDONLY | os.O_BINARY)
        except OSError:
            return super().get_code(fullname)
        try:
            data = b"".join(iter(lambda: os.read(file, 1 << 18), b""))
        finally:
            os.close(file)
        return marshal.loads(data[BYTECODE_HEADER:])


class Finder(machinery.FileFinder):
    """Finds plain modules and packages from the listings, and the rest as usual."""

    def find_spec(self, fullname, target=None):
        module = fullname.rpartition(".")[2]
        names, stem = candidates(self.path, module), self.path + os.sep + module
        if not names:
            return None
        is_package = names == [module] and candidates(stem, "__init__") == ["__init__.py"]
        if not is_package and names != [f"{module}.py"]:
            return super().find_spec(fullname, target)
        path = rf"{stem}\__init__.py" if is_package else f"{stem}.py"
        loader = InstalledLoader if path.startswith(INSTALLED) else machinery.SourceFileLoader
        spec = machinery.ModuleSpec(fullname, loader(fullname, path), origin=path)
        spec.has_location, spec.submodule_search_locations = True, [stem] if is_package else None
        return spec


def finder_for(folder):
    if not (folder + os.sep).startswith(STILL):
        raise ImportError
    return Finder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    )


sys.path_hooks.insert(0, finder_for)
sys.path_importer_cache.clear()
