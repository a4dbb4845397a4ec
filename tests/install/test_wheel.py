"""Both ways to install with pip. What they leave is used only where the toolchain is out of sight."""

import contextlib
import re
import shlex
import shutil
import ssl
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bench.file_server import FileHandler, FileServer
from tests.support.terminal import Terminal
from tools.environment import PREFIX, ROOT

pytestmark = pytest.mark.shipped

# The newest symbols that a system of the wheel's manylinux standard has.
CEILINGS = {"GLIBC": (2, 35), "GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13), "GCC": (12, 0, 0)}
CERTIFICATE_FILES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")

FRONT_ENDS = {
    "program": "rabbet --format csv -i query.sql | tail -n 1",
    "module": """python3 -c 'import rabbet
print(*(str(cell).lower() for cell in rabbet.sql(open("query.sql").read()).fetchall()[0]), sep=",")'""",
}


@pytest.fixture(scope="module")
def checkout(user, tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in user.run("git ls-files --cached --others --exclude-standard", ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    user.run("git init -q && git add . && git -c user.name=test -c user.email=test commit -qm Copy", folder)
    return folder


@pytest.fixture(scope="module")
def wheel(user, checkout):
    (checkout / "dist").mkdir()
    (checkout / "dist" / "rabbet-0.0.1-py3-none-any.whl").touch()
    user.run("./dev wheel", checkout)
    (only,) = (checkout / "dist").iterdir()
    return only


@pytest.fixture(scope="module", params=["wheel", "git"])
def venv(request, user, checkout, tmp_path_factory):
    source = request.getfixturevalue("wheel") if request.param == "wheel" else f"git+file://{checkout}"
    folder = tmp_path_factory.mktemp("venv")
    user.run(f"python3 -m venv . && . bin/activate && pip install --no-cache-dir {source}", folder)
    return folder


@pytest.fixture
def run(user, venv, tmp_path):
    def run_script(script, **options):
        script = f"set -o pipefail\n. {venv}/bin/activate\n{script}"
        return user.run(
            user.without_toolchain(script), tmp_path, HOME=tmp_path, no_proxy="127.0.0.1", **options
        )

    return run_script


@pytest.fixture(params=FRONT_ENDS)
def ask(request, run, tmp_path):
    """The only row of a query's result, with commas between its cells."""

    def answer(sql, *, first="", **options):
        (tmp_path / "query.sql").write_text(sql, encoding="utf-8")
        return run(f"{first}\n{FRONT_ENDS[request.param]}", **options).strip()

    return answer


@pytest.fixture
def served(tmp_path):
    folder = tmp_path / "served"
    (folder / "bucket").mkdir(parents=True)
    (folder / "bucket" / "a.csv").write_text("n\n42\n")
    return folder


def test_the_program_is_native(run):
    assert run('head -c 4 "$(command -v rabbet)"') == "\x7fELF"


def test_the_example_runs(run, busiest_cities, tmp_path):
    shutil.copy(ROOT / "examples" / "busiest_cities.py", tmp_path)
    assert run("python busiest_cities.py") == busiest_cities


def test_the_shell_edits_lines(user, venv, tmp_path):
    command = shlex.split(user.without_toolchain(f"exec {venv}/bin/rabbet --format csv"))
    environment = user.environment | {"TERM": "xterm-256color"}
    with contextlib.closing(Terminal(command, tmp_path, 80, 30, environment)) as shell:
        shell.wait_for_prompt()
        to_start, to_end = "\x01", "\x05"
        assert shell.run(f"42 AS n{to_start}SELECT {to_end};") == ["n", "42"]


def test_every_library_loads(ask, tmp_path):
    pq.write_table(pa.table({"i": range(1000)}), tmp_path / "brotli.parquet", compression="brotli")
    (tmp_path / "korean.csv").write_text("word\n한글\n", encoding="euc-kr")
    assert ask(Path(__file__).with_name("every_library.sql").read_text("utf-8")) == ",".join(["true"] * 9)


def test_a_bucket_is_listed_and_read(ask, served):
    class Handler(FileHandler):
        def answer(self):
            if "list-type" not in self.path:
                return super().answer()
            listed = "<Contents><Key>a.csv</Key><Size>5</Size></Contents>"
            return self.reply(200, body=f"<ListBucketResult>{listed}</ListBucketResult>".encode())

    with FileServer(served, handler=Handler) as server:
        access = {
            "AWS_ENDPOINT_URL_S3": server.url,
            "AWS_ACCESS_KEY_ID": "id",
            "AWS_SECRET_ACCESS_KEY": "key",
        }
        assert ask("FROM 's3://bucket/*.csv'", **access) == "42"


def test_https_trusts_the_certificates_of_the_system(user, ask, served, tmp_path):
    subject = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout key.pem"
    user.run(f"{PREFIX}/bin/openssl req -x509 {key} {subject} -out certificate.pem", tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    server = FileServer(served)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with server:
        query = f"FROM '{server.url.replace('http', 'https')}/bucket/a.csv'"
        assert "certificate" in ask(query, status=1)
        trusted = next(filter(Path.exists, map(Path, CERTIFICATE_FILES)))
        assert ask(query, first=f"mount --bind certificate.pem {trusted}") == "42"


def test_a_missing_library_is_an_error_only_where_it_is_needed(ask, venv):
    (library,) = venv.glob("lib/*/site-packages/rabbet/lib/librabbet-rhash.so")
    damage = f"mount --bind /dev/null {library}"
    assert ask("SELECT 42", first=damage) == "42"
    assert re.search("cannot be loaded: .*librabbet-rhash", ask("SELECT sha256('a')", first=damage, status=1))


def test_pip_installs_from_the_checkout(user, checkout, wheel, tmp_path):
    """With --target, which lays the files out in another way."""
    user.run("pip install .", checkout, PIP_TARGET=tmp_path)
    (tmp_path / "query.sql").write_text("SELECT 42")
    for script in FRONT_ENDS.values():
        assert user.run(user.without_toolchain(f"PATH=bin:$PATH\n{script}"), tmp_path) == "42\n"


def test_the_wheel_has_the_licence_of_each_library(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    licensed = " ".join(name.partition("/licenses/")[2] for name in names)
    libraries = {match[1] for name in names if (match := re.search(r"librabbet-([a-z0-9]+)", name))}
    packages = {
        "absl": "abseil",
        "tinfo": "ncurses",
        "tinfow": "ncurses",
        "ncursesw": "ncurses",
        "z": "zlib-ng",
    }
    for library in libraries | {"nanobind", "cli11", "fast_float", "libstdc++"}:
        assert packages.get(library, library) in licensed
    assert "re2" in libraries


def test_the_wheel_needs_no_more_than_its_tag_promises(user, wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    binaries = shlex.join(map(str, [*tmp_path.rglob("*.so"), *tmp_path.glob("*.data/scripts/*")]))
    report = user.run(f"{PREFIX}/bin/llvm-readelf --dynamic --version-info {binaries}", tmp_path)
    for family, ceiling in CEILINGS.items():
        versions = re.findall(rf"Name: {family}_([\d.]+)", report)
        assert max(tuple(map(int, version.split("."))) for version in versions) <= ceiling
    folders = {folder for path in re.findall(r"Library r\w+: \[(.*)\]", report) for folder in path.split(":")}
    assert folders and all(folder.startswith("$ORIGIN") for folder in folders)


def test_the_source_archive_holds_the_project(user, checkout, tmp_path):
    name = user.run(
        f"python3 -c 'from tools import backend; print(backend.build_sdist(\"{tmp_path}\"))'", checkout
    )
    stem = name.strip().removesuffix(".tar.gz")
    listed = user.run(f"tar -tf {name}", tmp_path).splitlines()
    assert {f"{stem}/{file}" for file in ("PKG-INFO", "pyproject.toml", "src/io/first_use.s")} <= set(listed)
