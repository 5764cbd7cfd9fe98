"""`audit` as users call it: with the backlog's verdicts on the diagrams."""

from collections.abc import Mapping

from digsite.citations import auditing
from digsite.citations.saved import Documents
from digsite.config.site import Site
from digsite.trees import Tree


def audit(
    *paths: Documents, pin: str | Tree | None = None, site: Site | None = None
) -> auditing.Audit:
    """Check the citations in Markdown files, folders of them, or the Markdown of a tree."""
    # A claim is a function of its trees alone, so it may not read what the backlog concluded.
    in_claim = isinstance(pin, Tree)
    return auditing.audit(*paths, pin=pin, site=site, diagrams=None if in_claim else _verdicts)


def _verdicts(site: Site) -> Mapping[tuple[str, int], str]:
    from digsite.backlog.review import diagram_verdicts

    return diagram_verdicts(site)
