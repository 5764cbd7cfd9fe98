"""The packages that are released together with the pinned ones, and their versions at that time.

A monorepo's packages ask for each other as `^1.0.3`. npm answers with the newest version that fits,
which is not the code that was released as 1.0.3. The oldest that fits is.
"""

import re
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from semantic_version import Version

from digsite.sources.releases.npm import view
from digsite.sources.releases.registry import NotPublished

_OPEN_RANGE = re.compile(r"(?:\^|~|>=)\s*(\d+\.\d+\.\d+\S*)")
_NEEDS = ("dependencies", "optionalDependencies", "peerDependencies")


def siblings(manifests: Mapping[str, Mapping[str, Any]], version: str) -> dict[str, str]:
    """A sibling shares a pinned package's scope, or else its repository and its version."""
    scopes = {name.partition("/")[0] + "/" for name in manifests if name.startswith("@")}
    repositories = {_repository(each) for each in manifests.values()} - {""}
    found: dict[str, str] = {}
    seen = set(manifests)
    waiting = deque(manifests.values())
    while waiting:
        for name, wanted, floor in _open_needs(waiting.popleft()):
            scoped = name.startswith(tuple(scopes))
            if name in seen or not (scoped or floor == version):
                continue
            seen.add(name)
            if (oldest := _oldest(name, wanted)) and (
                scoped or _repository(oldest) in repositories
            ):
                found[name] = oldest["version"]
                waiting.append(oldest)
    return dict(sorted(found.items()))


def _open_needs(package: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Each dependency that any machine installs and that a later release could satisfy."""
    optional = {*package.get("optionalDependencies", ())} | {
        name
        for name, about in package.get("peerDependenciesMeta", {}).items()
        if about.get("optional")
    }
    for kind in "dependencies", "peerDependencies":
        for name, wanted in package.get(kind, {}).items():
            if name not in optional and (floor := _OPEN_RANGE.fullmatch(wanted)):
                yield name, wanted, floor[1]


def _oldest(name: str, wanted: str) -> Mapping[str, Any] | None:
    try:
        fitting = view(f"{name}@{wanted}", "repository", "peerDependenciesMeta", *_NEEDS)
    except NotPublished:
        return None  # It may be bundled. If it is not, the installation says so.
    return min(fitting, key=lambda each: Version(each["version"]), default=None)


def _repository(package: Mapping[str, Any]) -> str:
    match package.get("repository"):
        case str(url) | {"url": str(url)}:
            return "/".join(re.split("[/:]", url.removesuffix(".git"))[-2:]).lower()
    return ""
