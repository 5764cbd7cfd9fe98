"""Packages built by the tests, and local registries from which the real npm and pip fetch them."""

import base64
import hashlib
import io
import json
import os
import shutil
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js and npm")


def tarball(members):
    """Members are text or bytes by name; a TarInfo as the value is added as it is."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in members.items():
            if isinstance(content, tarfile.TarInfo):
                tar.addfile(content)
                continue
            data = content.encode() if isinstance(content, str) else content
            info = tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return packed.getvalue()


def source_map(sources, **more):
    contents = {"sources": list(sources), "sourcesContent": list(sources.values())}
    return json.dumps({"version": 3, "mappings": "", **contents, **more})


class Registries:
    """An npm registry on a local port, and a folder of wheels that is pip's only index."""

    def __init__(self, folder):
        self.wheels = folder / "wheels"
        self.wheels.mkdir()
        self.packuments = {}
        self.tarballs = {}
        self.url = ""

    def npm(self, name, version, files, **fields):
        """Publish a package, and return its archive's integrity."""
        manifest = {"name": name, "version": version, "type": "module", **fields}
        files = {"package.json": json.dumps(manifest), **files}
        data = tarball({f"package/{path}": content for path, content in files.items()})
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
        path = f"/{name}/-/{hashlib.sha1(data).hexdigest()}.tgz"
        self.tarballs[path] = data
        about = self.packuments.setdefault(f"/{name}", {"name": name, "versions": {}, "time": {}})
        dist = {"tarball": self.url + path, "integrity": integrity}
        about["versions"][version] = manifest | {"dist": dist}
        about["time"][version] = f"2026-01-{len(about['versions']):02}T00:00:00Z"
        about["dist-tags"] = {"latest": version}
        return integrity

    def wheel(self, name, version, files, requires=(), tag="py3-none-any"):
        stem = f"{name.replace('-', '_')}-{version}"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        about = {
            "METADATA": metadata + "".join(f"Requires-Dist: {each}\n" for each in requires),
            "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
            "RECORD": "",
        }
        file = self.wheels / f"{stem}-{tag}.whl"
        with zipfile.ZipFile(file, "w") as wheel:
            for path, text in (
                files | {f"{stem}.dist-info/{k}": v for k, v in about.items()}
            ).items():
                wheel.writestr(path, text)
        return file


@contextmanager
def serving(folder):
    """Point npm, pip and digsite's cache at new and empty places under this folder."""
    registries = Registries(folder)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = unquote(self.path)
            about = registries.packuments.get(path)
            body = json.dumps(about).encode() if about else registries.tarballs.get(path)
            self.send_response(200 if body else 404)
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(body or b"{}")

        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        pytest.MonkeyPatch.context() as env,
    ):
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        registries.url = f"http://127.0.0.1:{server.server_port}"
        for name in list(os.environ):
            if name.lower().startswith(("npm_config_", "pip_")):
                env.delenv(name)
        settings = {
            "DIGSITE_CACHE": folder / "cache",
            "npm_config_registry": registries.url,
            "npm_config_noproxy": "127.0.0.1",
            "npm_config_userconfig": folder / "npmrc",
            "npm_config_cache": folder / "npm-cache",
            "npm_config_fetch_retries": 0,
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": 1,
            "PIP_FIND_LINKS": registries.wheels,
        }
        for name, value in settings.items():
            env.setenv(name, str(value))
        try:
            yield registries
        finally:
            server.shutdown()


def without_clients(monkeypatch):
    """Fail the test if npm or pip is started."""

    def refuse(command, folder):
        pytest.fail(f"Started {command}")

    for module in "npm", "pypi":
        monkeypatch.setattr(f"digsite.sources.releases.{module}.run_client", refuse)
