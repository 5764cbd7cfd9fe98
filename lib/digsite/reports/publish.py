"""Writing the site: as static HTML, or as Markdown for MkDocs or VitePress."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from digsite.backlog.status import Backlog, Where, status
from digsite.config.files import write_atomically
from digsite.config.site import Site
from digsite.errors import InputError, count, some
from digsite.reports import markdown, parts
from digsite.reports.language import language
from digsite.reports.pages import audit, drafts, front, review
from digsite.reports.pages.item import Story
from digsite.reports.pages.page import Page, name_of
from digsite.reports.privacy import Redactor

Format = Literal["html", "markdown"]

_SECTIONS = {
    "index": "Backlog",
    "review": "Review",
    "audit": "Audit",
    "unchecked": "Not checked",
    "drafts": "Drafts",
}
_STATIC = ("views.css", "site.css", "site.js")
#: Lists what was written, so that the next time removes nothing else.
_MANIFEST = ".published"


@dataclass(frozen=True, repr=False)
class Published:
    #: The front page.
    index: Path
    pages: int
    #: The items that are marked as out of date or never run, and those shown from receipts alone.
    not_current: tuple[str, ...]
    unquoted: tuple[str, ...]

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"index": str(self.index)}

    def __repr__(self) -> str:
        lines = []
        if self.not_current:
            lines.append(
                f"Marked as out of date or never run: {count(len(self.not_current), 'item')}. "
                "`digsite run` brings them up to date."
            )
        if self.unquoted:
            lines.append(
                f"Shown without quoted source: {count(len(self.unquoted), 'item')}. "
                "`digsite run --force` makes their executed notebooks."
            )
        where = f"Open {self.index.as_uri()}" if self.index.suffix == ".html" else self.index.parent
        return "\n".join([*lines, f"Published {count(self.pages, 'page')}.", str(where)])


def publish(format: Format = "html", *, site: Where = None) -> Published:
    """Write outputs/site/ from the receipts and the executed notebooks. No notebook is run."""
    if format not in ("html", "markdown"):
        raise InputError(f"{format!r} is no format. Use html or markdown.")
    backlog = status(site)
    redactor = Redactor(backlog.site)
    words = language(backlog.site.language)
    pages = [Page(**words.view(redactor.view(vars(page)))) for page in _pages(backlog, redactor)]
    sections = words.view(
        [parts.ref(_SECTIONS[p.name], p.name) for p in pages if p.name in _SECTIONS]
    )
    files = dict(
        _html(pages, sections, backlog.site) if format == "html" else _markdown(pages, sections)
    )
    folder = backlog.site.outputs / "site"
    with backlog.site.lock("publish"):
        _write(folder, files)
    return Published(
        folder / next(iter(files)),
        len(pages),
        tuple(item.id for item in backlog if not item.current and item.row.notebook),
        tuple(
            item.id for item in backlog if item.current and item.row.notebook and not item.executed
        ),
    )


def _pages(backlog: Backlog, redactor: Redactor) -> Iterator[Page]:
    places: dict[Path, list[str]] = {}
    for item in backlog:
        places.setdefault(backlog.site.root / item.row.notebook, []).append(name_of(item))
    stories = [Story(item, places) for item in backlog]
    yield front.front(backlog)
    yield review.review(backlog.gate)
    if backlog.site.documents:
        yield audit.page(backlog.site)
    yield review.boundary(backlog, stories)
    if any(map(drafts.has_draft, stories)):
        yield drafts.drafts(stories, redactor)
    around = [None, *backlog, None]
    for story, previous, following in zip(stories, around, around[2:], strict=False):
        yield story.page(previous, following, drafts.pointer(story))


def _html(pages: list[Page], sections: list[parts.View], site: Site) -> Iterator[tuple[str, str]]:
    from digsite.reports import html

    for page in pages:
        yield f"{page.name}.html", html.page(page, sections, site)
    yield from ((name, html.static(name)) for name in _STATIC)


def _markdown(pages: list[Page], sections: list[parts.View]) -> Iterator[tuple[str, str]]:
    for page in pages:
        links = sections[1:] if page.name == "index" else sections[:1]
        head = [parts.heading(page.title, 1), parts.note(parts.joined([*links, page.kicker]))]
        yield f"{page.name}.md", markdown.render([*head, *page.blocks], page.name)


def _write(folder: Path, files: Mapping[str, str]) -> None:
    """Files that someone else put in the folder, such as a CNAME, stay."""
    manifest = folder / _MANIFEST
    earlier = set(manifest.read_text("utf-8").splitlines()) if manifest.is_file() else set()
    if theirs := [name for name in files if name not in earlier and (folder / name).exists()]:
        raise InputError(
            f"outputs/site/ has {some(theirs)}, which digsite did not write and would replace. "
            "Move or delete what is in the way."
        )
    write_atomically(manifest, "\n".join(sorted({*earlier, *files})), durable=False)
    for name, text in files.items():
        write_atomically(folder / name, text.encode(errors="replace"), durable=False)
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name in earlier and name not in files:
            path.unlink()
    write_atomically(manifest, "\n".join(sorted(files)), durable=False)
