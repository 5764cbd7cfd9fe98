"""Repository addresses: telling them from paths, making them fit to publish, linking into them."""

import re
from urllib.parse import quote

from digsite.errors import InputError
from digsite.sources.base import lines_fragment

_URL = re.compile(
    r"(?P<scheme>[a-zA-Z][\w+.-]*)://(?:(?P<user>[^/]*)@)?(?P<host>[^/]*)(?P<path>.*)"
)
_SCP = re.compile(r"(?:[\w.-]+@)?(?P<host>\w[\w.-]+):(?P<path>[^:].*)")
# Git would read these as `HOST:PATH`, and try to log in there.
_REGISTRY = re.compile(r"(?i)(pip|pypi|npm|cargo|crates?|go|gem|maven|nuget):(?!//)(.+)")
_PAGE = re.compile(r"(https?://github\.com/[^/]+/[^/]+)/.+|(https?://.+?)/-/.+")


def check(source: str) -> None:
    """Refuse what only looks like a repository's address."""
    if named := _REGISTRY.fullmatch(source):
        scheme = named[1].lower().replace("pip", "pypi")
        fix = "Releases come from npm: and pypi: only, so give its repository's URL."
        if scheme in ("npm", "pypi"):
            fix = f"Write {scheme}:{named[2]}."
        raise InputError(f"{source!r} is not a source. {fix}")
    if page := _PAGE.fullmatch(without_credentials(source)):
        raise InputError(
            f"That address is a page within a repository. Give {page[1] or page[2]}, "
            "and the revision on its own."
        )


def is_url(source: str) -> bool:
    return bool(_URL.fullmatch(source) or _SCP.fullmatch(source))


def without_credentials(source: str) -> str:
    """Drop a password or token. An ssh user name is part of the address, and stays."""
    if not (url := _URL.fullmatch(source)):
        return source
    user = f"{url['user'].partition(':')[0]}@" if url["user"] and "ssh" in url["scheme"] else ""
    return f"{url['scheme']}://{user}{url['host']}{url['path'].partition('?')[0]}"


def web_address(source: str) -> str:
    """The repository's home page, or nothing for a local one."""
    url = _URL.fullmatch(without_credentials(source)) or _SCP.fullmatch(source)
    if not url or not url["host"] or source.startswith("file:"):
        return ""
    scheme = url.groupdict().get("scheme")
    site = f"{scheme}://{url['host']}"
    if scheme not in ("http", "https"):
        site = f"https://{url['host'].partition(':')[0]}"
    return f"{site}/{url['path'].strip('/').removesuffix('.git')}"


def permalink(address: str, commit: str, path: str, start: int, end: int) -> str:
    """A link in the host's own form. With no address, `COMMIT:PATH`, as git writes it."""
    lines = lines_fragment(start, end)
    if not address:
        return f"{commit}:{path}{lines}" if path else commit
    host, file = address.split("/")[2], quote(path)
    if host == "bitbucket.org":
        lines = lines.replace("#L", "#lines-").replace("-L", ":")
        return f"{address}/src/{commit}/{file}{lines}" if path else f"{address}/commits/{commit}"
    if "gitlab" in host:
        address, lines = f"{address}/-", lines.replace("-L", "-")
    if not path:
        return f"{address}/commit/{commit}"
    # A rendered document has no lines to point at.
    plain = "?plain=1" if lines and path.lower().endswith((".md", ".mdx", ".rst")) else ""
    return f"{address}/blob/{commit}/{file}{plain}{lines}"
