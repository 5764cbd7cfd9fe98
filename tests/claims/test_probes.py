import os
import subprocess
import sys
import time
from contextlib import nullcontext

import psutil
import pytest

from digsite.claims.probes import probe
from digsite.errors import CouldNotLook, InputError, Unavailable
from digsite.trees import open_tree
from registries import needs_node, serving, source_map, without_clients

REPOSITORY = "git+https://example.com/owner/mono.git"
SEE = 'import * as app from "@s/app"; report({ ...app }); report({ options });'


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registries")
    with serving(folder) as registry:
        registry.marker = folder / "a script ran"
        hooks = dict.fromkeys(
            ("preinstall", "postinstall", "prepare"), f"touch '{registry.marker}'"
        )
        for version in "1.0.0", "1.1.0", "1.2.0":
            for name, repository in ("@s/core", ""), ("twin", REPOSITORY), ("stranger", "a/b"):
                code = f'export const {name.removeprefix("@s/")} = "{version}";'
                files = {"index.js": code, "index.js.map": source_map({"src/index.ts": code})}
                registry.npm(name, version, files, repository=repository, scripts=hooks)
            if version != "1.0.0":
                registry.npm("@s/late", version, {"index.js": f'export const late = "{version}";'})
        needs = dict.fromkeys(("@s/core", "@s/late", "twin", "stranger"), "^1.0.0")
        files = {"index.js": "".join(f'export * from "{name}";\n' for name in needs)}
        about = {"repository": REPOSITORY, "engines": {"node": ">= 18"}, "scripts": hooks}
        registry.npm("@s/app", "1.0.0", files, dependencies=needs, **about)
        registry.wheel("dep", "3.0", {"dep.py": "N = 3"})
        registry.wheel("lib", "1.0", {"lib.py": "from dep import N\nM = 1\n"}, requires=["dep"])
        yield registry


@pytest.fixture
def app(registry):
    return open_tree("npm:@s/app,@s/core", "1.0.0")


@pytest.fixture
def lib(registry):
    return open_tree("pypi:lib", "1.0")


@needs_node
@pytest.mark.parametrize("source", ["npm:@s/app", "npm:@s/app,@s/core"])
def test_siblings_are_installed_as_released_and_no_script_runs(registry, source, monkeypatch):
    tree = open_tree(source, "1.0.0")
    options = {"text": "`${x}` \\ \"' \u2028 中", "__proto__": [None, True]}
    seen = probe(tree, SEE, options=options)
    versions = {"core": "1.0.0", "twin": "1.0.0", "late": "1.1.0", "stranger": "1.2.0"}
    assert dict(seen) == versions | {"options": options}
    assert seen.siblings["@s/late"] == "1.1.0"
    assert not registry.marker.exists()
    without_clients(monkeypatch)
    assert probe(tree, SEE)["core"] == "1.0.0"


@needs_node
def test_an_edit_reaches_every_importer_for_that_run_only(app):
    edited = app.with_file("@s/core/index.js", 'export const core = "edited";')
    seen = probe(edited, SEE)
    assert (seen["core"], seen.edits) == ("edited", ("@s/core/index.js",))
    assert probe(app, SEE)["core"] == "1.0.0"
    with pytest.raises(CouldNotLook, match="crashed"):
        probe(app.without("@s/core/index.js"), SEE)


@needs_node
@pytest.mark.parametrize(
    "path", ["@s/core/src/index.ts", "@s/core/index.js.map", "outside.js", "@s/core/../../../x.js"]
)
def test_an_edit_that_cannot_run_is_refused(app, path):
    with pytest.raises(InputError, match="never runs"):
        probe(app.with_file(path, ""), SEE)


@needs_node
def test_a_rebuilt_javascript_source_cannot_be_edited(registry):
    registry.npm("built", "1.0.0", {"index.js.map": source_map({"src/index.js": "a"})})
    with pytest.raises(InputError, match="never runs"):
        probe(open_tree("npm:built", "1.0.0").with_file("src/index.js", "b"), "report({ a: 1 })")


@needs_node
def test_a_pinned_package_replaces_the_version_that_another_asks_for(registry):
    files = {"index.js": 'export * from "@s/core";'}
    registry.npm("@s/old", "1.1.0", files, dependencies={"@s/core": "1.0.0"})
    tree = open_tree("npm:@s/old,@s/core", "1.1.0")
    assert probe(tree, 'report({ ...(await import("@s/old")) })')["core"] == "1.1.0"


@needs_node
def test_a_dependency_that_npm_would_build_is_refused(registry, upstream):
    hook = f"touch '{registry.marker}'"
    upstream.commit({"package.json": f'{{"version": "1.0.0", "scripts": {{"prepare": "{hook}"}}}}'})
    registry.npm("gitty", "1.0.0", {}, dependencies={"dep": f"git+file://{upstream.path}"})
    with pytest.raises(Unavailable, match="not a published package"):
        probe(open_tree("npm:gitty", "1.0.0"), "report({ a: 1 })")
    assert not registry.marker.exists()


@needs_node
def test_a_missing_or_old_node_is_unavailable(app, monkeypatch, tmp_path):
    with pytest.raises(Unavailable, match=r"needs Node >=999\.1, but PATH has \d+"):
        probe(app, SEE, node=">=999.1")
    demanding = app.with_file("@s/app/package.json", '{"engines": {"node": "^999"}}')
    with pytest.raises(Unavailable, match=r"needs Node \^999"):
        probe(demanding, SEE)
    with pytest.raises(InputError, match="not a range"):
        probe(app, SEE, node="newest")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match="needs Node >= 18, and none"):
        probe(app, SEE)


@needs_node
@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("report({ a: 1 }); throw new Error(process.cwd())", "crashed with exit status 1"),
        ("await new Promise(() => {})", "crashed with exit status 13"),
        ("report({ a: 1 }); setInterval(() => {}, 9)", "was still running after 2 seconds"),
        ("for (;;) console.log('x'.repeat(999))", "wrote over 1,024 KB"),
        ("report({ a: undefined })", "reported nothing"),
        ("report(4)", "reported something other than named values"),
    ],
)
def test_a_node_probe_that_fails_could_not_look(app, script, fault):
    with pytest.raises(CouldNotLook, match=f"^The probe {fault}[^/]*$"):
        probe(app, script, timeout=2 if "Interval" in script else 60)


def test_a_python_probe_sees_the_release_and_nothing_of_ours(lib, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "secret")
    script = """
        import importlib.util, os, lib
        print("noise")
        report(sum=lib.N + lib.M + options["more"], token=os.environ.get("API_TOKEN"))
        report({"ours": bool(importlib.util.find_spec("pytest")), "files": os.listdir()})
        report(folders=[os.getcwd(), os.path.expanduser("~"), os.environ["TMPDIR"]])
    """
    seen = probe(lib, script, options={"more": 10})
    assert (seen["sum"], seen["token"], seen["ours"], seen["files"]) == (14, None, False, [])
    assert not any(map(os.path.exists, seen["folders"]))
    assert (seen.output, seen.packages) == ("noise\n", {"lib": "1.0"})
    assert "sum: 14" in repr(seen)
    assert "typo" not in seen
    with pytest.raises(CouldNotLook, match=r"^The probe did not report 'typo'"):
        seen["typo"]
    assert probe(lib.with_file("lib.py", "N = M = 0"), script, options={"more": 10})["sum"] == 10


def test_a_crash_shows_its_output_but_keeps_it_from_the_message(lib, capsys):
    with pytest.raises(CouldNotLook) as raised:
        probe(lib, "raise ValueError('raw words')")
    assert "raw words" not in str(raised.value)
    assert "after raising ValueError." in str(raised.value)
    assert "ValueError: raw words" in capsys.readouterr().err


def test_python_reports_a_set_as_a_list_and_names_what_it_cannot_report(lib, capsys):
    assert probe(lib, "report(names={'b', 'a'})")["names"] == ["a", "b"]
    with pytest.raises(CouldNotLook, match="TypeError"):
        probe(lib, "report(columns={'a': float})")
    assert "JSON values, and not <class 'float'>" in capsys.readouterr().err


@pytest.mark.parametrize(
    "damage", ["open(lib.__file__, 'r+').write('#')", "os.remove(lib.__file__)"]
)
def test_an_installation_that_was_altered_is_made_again(lib, damage):
    probe(lib, f"import os, lib\n{damage}\nreport(done=True)")
    assert probe(lib, "import lib\nreport(n=lib.N)")["n"] == 3


FAMILY = """
import os, subprocess, sys, time
sleep = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
children = [subprocess.Popen(sleep), subprocess.Popen(sleep, start_new_session=True, env={})]
with open(options["file"] + ".new", "w") as file:
    print(os.getcwd(), os.getpid(), *(child.pid for child in children), file=file)
os.rename(file.name, options["file"])
"""


def left_behind(file):
    folder, *pids = file.read_text().rsplit(maxsplit=3)
    return [pid for pid in pids if psutil.pid_exists(int(pid))] + [folder] * os.path.exists(folder)


@pytest.mark.parametrize(
    ("ending", "fault"),
    [
        ("report(done=True)", None),
        ("os.kill(os.getpid(), 9)", "crashed with signal 9"),
        ("import signal; signal.signal(15, signal.SIG_IGN); time.sleep(600)", "still running"),
        ("while True: print('x' * 999, file=sys.stderr)", "wrote over"),
        ("while True: report(x='x' * 9999)", "wrote over"),
    ],
)
def test_however_a_probe_ends_nothing_is_left_behind(lib, tmp_path, ending, fault):
    options, timeout = {"file": str(tmp_path / "pids")}, 3 if "sleep" in ending else 60
    with pytest.raises(CouldNotLook, match=fault) if fault else nullcontext():
        probe(lib, FAMILY + ending, options=options, timeout=timeout)
    assert not left_behind(tmp_path / "pids")


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("It never happened.")


@pytest.mark.parametrize("signal", [2, 9])
def test_a_probe_ends_with_its_caller(lib, tmp_path, signal):
    file = tmp_path / "pids"
    caller = (
        "import signal; signal.signal(2, signal.default_int_handler)\n"
        "from digsite.claims.probes import probe; from digsite.trees import open_tree\n"
        f"probe(open_tree('pypi:lib', '1.0'), {FAMILY + 'time.sleep(600)'!r}, timeout=600, "
        f"options={{'file': {str(file)!r}}})"
    )
    with subprocess.Popen([sys.executable, "-c", caller], stderr=subprocess.DEVNULL) as process:
        wait_until(file.exists)
        process.send_signal(signal)
    wait_until(lambda: not left_behind(file))


@pytest.mark.parametrize(
    ("tree", "script", "printed"),
    [
        pytest.param("app", f"{SEE}\n/*\nPROBE\n$(false) */", '"twin":"1.0.0"', marks=needs_node),
        ("lib", "import lib\nreport(n=lib.N, **options)", '{"n": 3, "a": "$HOME\'"}'),
    ],
)
def test_the_reproduction_runs_without_digsite(request, tmp_path, tree, script, printed):
    seen = probe(request.getfixturevalue(tree), script, options={"a": "$HOME'"})
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    shell = ["sh", "-ec", seen.reproduction]
    said = subprocess.check_output(shell, cwd=tmp_path, env=os.environ | {"PATH": path}, text=True)
    assert printed in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": {"a": {1}}}, "JSON values"),
        ({"timeout": 0}, "no time limit"),
        ({"timeout": float("inf")}, "no time limit"),
        ({"node": ">=22"}, "probed with Python"),
    ],
)
def test_bad_arguments_are_refused(lib, arguments, message):
    with pytest.raises(InputError, match=message):
        probe(lib, "report(a=1)", **arguments)


def test_a_repository_cannot_be_probed(tree_of):
    with pytest.raises(InputError, match="published release"):
        probe(tree_of({"a.js": ""}), "report({ a: 1 })")
