"""Git repositories and npm or PyPI releases, each as commits."""

from pathlib import Path

from digsite.config.pins import Pin, is_release
from digsite.sources.base import Revision, Source

__all__ = ["Revision", "Source", "open_source"]


def open_source(pin: Pin, root: Path) -> Source:
    """A pin's source, with a relative path taken from `root`. Nothing is fetched yet."""
    if is_release(pin.source):
        from digsite.sources.releases import Releases

        return Releases(pin)
    from digsite.sources import urls
    from digsite.sources.repository import Repository

    urls.check(pin.source)
    return Repository(pin, root)
