"""Probing a PyPI release with digsite's own interpreter, which sees none of its usual packages."""

import re
import shlex
import sys
import sysconfig
import textwrap
from collections.abc import Mapping
from pathlib import Path

from digsite.claims.probes.runtime import Installed, Launch
from digsite.errors import some
from digsite.sources.releases.pypi import pip

_PRELUDE = """\
import json as _json, os as _os
options = _json.loads({options!r})
def report(seen=(), /, **more):
    def plain(value):
        if isinstance(value, (set, frozenset)):
            return sorted(value, key=repr)
        raise TypeError(f"report() takes JSON values, and not {{value!r}}. Give its str().")
    path = _os.environ.get("DIGSITE_REPORT")
    with open(path or 1, "a", closefd=bool(path)) as file:
        print(_json.dumps(dict(seen, **more), allow_nan=False, default=plain), file=file)

"""


class Python:
    language = "python"
    filename = "probe.py"
    platform = f"{sys.implementation.cache_tag} {sysconfig.get_platform()}"
    inert: tuple[str, ...] = (".pyi",)

    def install(self, folder: Path, archives: Mapping[str, Path], version: str) -> Installed:
        options = ("--target=packages", "--no-compile", "--no-user", "--no-warn-conflicts")
        subject = f"what {some(archives, 1)} {version} depends on"
        pip(folder, subject, "install", *options, *map(str, archives.values()))
        return Installed({name: ["packages"] for name in archives})

    def installed_path(self, path: str) -> str:
        return re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", path)

    def program(self, script: str, options: str) -> str:
        return _PRELUDE.format(options=options) + textwrap.dedent(script).strip("\n") + "\n"

    def launch(self, installed: Path) -> Launch:
        env = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        env["PYTHONPATH"] = str(installed / "packages")
        return Launch([sys.executable, "-S", "-P", "-u"], env)

    def recipe(self, versions: Mapping[str, str]) -> tuple[str, str]:
        specs = shlex.join(f"{name}=={version}" for name, version in versions.items())
        install = f"python3 -m pip install --only-binary :all: --target packages {specs}"
        return install, f"PYTHONPATH=packages python3 -S {self.filename}"
