"""Running a short script against a published release, for what reading cannot settle."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from digsite.claims.probes.installs import Installation
from digsite.claims.probes.result import Probe
from digsite.claims.probes.running import run
from digsite.claims.probes.runtime import Runtime
from digsite.config.files import read_text
from digsite.errors import InputError
from digsite.sources.releases import Releases
from digsite.sources.releases.store import Release
from digsite.trees import Tree

__all__ = ["Probe", "probe"]


def probe(
    tree: Tree,
    script: str | Path,
    *,
    options: Mapping[str, Any] | None = None,
    node: str | None = None,
    timeout: float = 60,
) -> Probe:
    """Run a script against the release that a tree shows, and return what it reported.

    The script is an ES module for an npm release, and Python for a PyPI one. It reads `options`
    and calls `report({...})`. `node` is the range of versions that it needs, by default the one
    that the packages declare. A script that crashes, or passes `timeout` seconds, makes the claim
    `unknown`. This is no sandbox: the script and the packages run with the user's rights.
    """
    if not isinstance(tree, Tree) or not isinstance(source := tree.revision.source, Releases):
        raise InputError(
            "A probe runs a published release, and this is not the tree of one. "
            "Add a pin with `digsite pin NAME npm:PACKAGE VERSION`, or with pypi:PACKAGE."
        )
    if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
        raise InputError(f"timeout={timeout!r} is no time limit. Give a number of seconds above 0.")
    script = read_text(script).removeprefix("\ufeff") if isinstance(script, Path) else script
    given = _as_json(options or {})
    release = source.release(tree.revision)
    runtime = _runtime(source, release, tree, node)
    installation = Installation(runtime, source.store, release)
    program = runtime.program(script, given)
    with installation.edited(tree.edits) as folder:
        result, output = run(runtime, folder, program, timeout)
    packages = dict.fromkeys(source.packages, release.version)
    siblings = installation.installed.siblings
    return Probe(
        result=result,
        script=script,
        options=json.loads(given),
        language=runtime.language,
        packages=packages,
        siblings=siblings,
        edits=tuple(sorted(tree.edits)),
        output=output,
        program=program,
        filename=runtime.filename,
        commands=runtime.recipe(packages | siblings),
    )


def _runtime(source: Releases, release: Release, tree: Tree, node: str | None) -> Runtime:
    if source.registry.scheme == "npm":
        from digsite.claims.probes.node import Node

        paths = [f"{folder}package.json" for folder in release.folders.values()]
        return Node(node, [tree.whole.text(path) for path in paths if path in tree.whole])
    if node is not None:
        raise InputError(f"{source.address} is probed with Python. Leave out `node`.")
    from digsite.claims.probes.python import Python

    return Python()


def _as_json(options: Mapping[str, Any]) -> str:
    try:
        return json.dumps(dict(options), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"A probe's options must be a dict of JSON values: {error}.") from None
