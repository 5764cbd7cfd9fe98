"""Inside a kernel: an audit hook that logs what the notebook uses, each input as it is first met.

Hashing an input before it is read, not after the run, means that an edit made during the run
leaves the result out of date instead of passing for what was read.
"""

import json
import os
import re
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, wraps
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from digsite.backlog.inputs import PACKAGE, Inputs
from digsite.config.cache import cache_dir
from digsite.config.inputs import EVENT
from digsite.config.site import FILE, Site
from digsite.errors import CouldNotLook, Hindered, Unavailable

_TOOLING = {".git", "site-packages", "dist-packages", "__pycache__"}
# These read the whole site for their own ends, and announce what a notebook gets from them.
_BOOKKEEPERS = ("digsite.sources", "digsite.backlog")
_IMPORTERS = ("importlib", "_frozen_importlib", "pkgutil")
# In a shell's command line: a word or a quotation, after the sign that makes it an output if any.
_WORD = re.compile(r"""(>\s*)?(?:"([^"]*)"|'([^']*)'|([^\s"'<>|&;()]+))""")
# Asking about a file raises no audit event, so these are made to: each with the input that it is.
_ASKED = "digsite.asked"
_QUESTIONS = (
    (os.path, "exists", ("exists", "lexists", "isfile", "isdir")),
    (Path, "exists", ("exists", "is_file", "is_dir")),
    (os.path, "file", ("getsize",)),
    (Path, "file", ("stat",)),
)


@dataclass
class Usage:
    """A log, read back."""

    #: Each input's hash, by its name.
    inputs: dict[str, str] = field(default_factory=dict)
    #: The commit that each `NAME@REV` or `PATH@REV` meant.
    revisions: dict[str, str] = field(default_factory=dict)
    #: The names of the errors raised by cells, each with the refusal that it is a kind of.
    refusals: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, log: Path) -> "Usage":
        usage = cls()
        # A kernel that was killed may have left half a line.
        for line in log.read_text().split("\n")[:-1] if log.exists() else ():
            section, name, value = json.loads(line)
            getattr(usage, section).setdefault(name, value)
        return usage


def startup(site: Site, log: Path) -> str:
    """The code that has a kernel write this log."""
    return f"from {__name__} import Watch; Watch({str(site.root)!r}, {str(log)!r}).begin()"


class Watch:
    def __init__(self, root: str, log: str) -> None:
        self._site = site = Site.load(Path(root))
        self._log = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self._inputs = Inputs(site)
        self._own_module = cache(self._own)
        self._seen: set[str] = set()
        self._thread = threading.local()
        apart = [site.outputs, site.backlog, site.root / FILE, cache_dir(), PACKAGE]
        apart += map(Path, (sys.prefix, tempfile.gettempdir()))
        self._apart = {each.resolve() for each in apart} - {site.root, *site.root.parents}
        self._handlers: dict[str, Callable[..., None]] = {
            EVENT: self._announced,
            _ASKED: self._asked,
            "open": self._opened,
            "os.listdir": self._listed,
            "os.scandir": self._listed,
            "sqlite3.connect": self._used,
            "subprocess.Popen": self._started,
            "os.system": self._commanded,
        }

    def begin(self) -> None:
        from IPython.core.interactiveshell import InteractiveShell

        shell = InteractiveShell.instance()
        shell.events.register("post_run_cell", self._cell_ended)
        handlers, thread = self._handlers, self._thread

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers and not getattr(thread, "busy", False):
                thread.busy = True
                try:
                    handlers[event](*arguments)
                finally:
                    thread.busy = False

        sys.addaudithook(hook)
        for owner, kind, names in (*_QUESTIONS, (shell, "command", ("system",))):
            for name in names:
                setattr(owner, name, _announcing(getattr(owner, name), kind))

    def _cell_ended(self, result: Any) -> None:
        error = result and result.error_in_exec
        for refusal in Hindered, CouldNotLook, Unavailable:
            if isinstance(error, refusal):
                self._write("refusals", type(error).__name__, refusal.__name__)

    def _announced(self, kind: str, name: str, value: str) -> None:
        if kind == "revision":
            self._write("revisions", name, value)
        elif kind == "hindered":
            self._write("inputs", f"hindered:{name}", "then")
        elif kind == "pin" and name != ".":
            self._note(f"pin:{name}")
        elif kind == "files":
            self._note(f"glob:{name}")
        elif kind == "file" and not self._locate(name):
            self._note(f"outside:{name}")
        elif kind == "file" and (own := self._own(name)):
            self._note(f"file:{own}")

    def _asked(self, kind: str, path: object, caller: FrameType) -> None:
        """Only the author's own questions count: tools look all over for their settings."""
        module = caller.f_globals
        if kind == "command":
            self._commanded(str(path))
        elif module.get("__name__") in ("__main__", "glob") or self._own_module(
            module.get("__file__")
        ):
            own = self._own(path)
            if own and f"file:{own}" not in self._seen and not self._called_by(_BOOKKEEPERS):
                self._note(f"{kind}:{own}")

    def _opened(self, path: object, mode: object, flags: int) -> None:
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            # What a notebook writes before it reads is its product, not its input.
            if not flags & os.O_APPEND and (own := self._own(path)):
                self._seen.add(f"file:{own}")
        elif str(path).endswith(".pyc") and self._own(_source_of(str(path))):
            # Python trusts bytecode whose source has the same size and second of change. Refusing
            # it has the import read the source, which is then noted like any other file.
            if self._called_by(_IMPORTERS):
                raise FileNotFoundError(path)
        elif mode or os.path.isfile(str(path)):
            # With no mode it is os.open, whose path may be relative to a folder that is not told.
            self._used(path)

    def _started(self, program: object, arguments: Any, folder: object, env: object) -> None:
        """What another program reads cannot be seen, but the files that it is handed can."""
        match arguments:
            case [str(shell), "-c", command, *_] if shell.endswith("sh"):
                self._commanded(command, folder)
            case [*words]:
                self._handed(map(os.fsdecode, words), folder)

    def _commanded(self, command: str | bytes, folder: object = None) -> None:
        words = _WORD.findall(os.fsdecode(command))
        self._handed(("".join(word) for output, *word in words if not output), folder)

    def _handed(self, words: Iterable[str], folder: object) -> None:
        for word in words:
            if os.path.isfile(path := os.path.join(os.fsdecode(str(folder or "")), word)):
                self._used(path)

    def _used(self, path: object) -> None:
        own = self._own(path)
        # To show a syntax error, Python tries to open names such as <string>.
        if not own or own.endswith(">") or (self._site.root / own).is_dir():
            return
        if self._called_by(_BOOKKEEPERS):
            # The pin "." is copied now, and asked about later.
            self._inputs.hold(own)
        else:
            self._note(f"file:{own}")

    def _listed(self, path: object) -> None:
        if (own := self._own(path or ".")) and not self._called_by(_BOOKKEEPERS + _IMPORTERS):
            self._note(f"names:{own}")

    def _locate(self, path: object) -> Path | None:
        """A path as one under the site's root, if it is."""
        if isinstance(path, str | bytes | os.PathLike) and "\0" not in (text := os.fsdecode(path)):
            for spelling in os.path.abspath, os.path.realpath:
                if (spelled := spelling(text) + os.sep).startswith(f"{self._site.root}{os.sep}"):
                    return Path(spelled)
        return None

    def _own(self, path: object) -> str | None:
        """A path's name in the site, if it is the author's: not outputs, tools or the cache."""
        if not (located := self._locate(path)) or self._apart & {located, *located.parents}:
            return None
        name = located.relative_to(self._site.root)
        return name.as_posix() if _TOOLING.isdisjoint(name.parts) else None

    def _called_by(self, packages: tuple[str, ...]) -> bool:
        return any(module.startswith(packages) for module in self._callers())

    def _callers(self) -> Iterator[str]:
        """The modules between the event and the author's code that led to it."""
        frame: FrameType | None = sys._getframe()
        while frame and (module := str(frame.f_globals.get("__name__"))) != "__main__":
            if self._own_module(frame.f_globals.get("__file__")):
                return
            if not module.startswith((__name__, "digsite.backlog.engine")):
                yield module
            frame = frame.f_back

    def _note(self, name: str) -> None:
        if name not in self._seen:
            self._seen.add(name)
            self._write("inputs", name, self._inputs.shared(name))

    def _write(self, section: str, name: str, value: str) -> None:
        line = json.dumps([section, name, value]).encode() + b"\n"
        while line:  # A disk that fills takes part of a line, and refuses only the rest.
            line = line[os.write(self._log, line) :]


def _announcing(ask: Callable[..., Any], kind: str) -> Callable[..., Any]:
    @wraps(ask)
    def announced(*arguments: Any, **options: Any) -> Any:
        sys.audit(_ASKED, kind, next(iter([*arguments, *options.values()]), None), sys._getframe(1))
        return ask(*arguments, **options)

    return announced


def _source_of(bytecode: str) -> str | None:
    try:
        return source_from_cache(bytecode)
    except ValueError:
        return None
