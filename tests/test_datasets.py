"""The offline sets, the benchmark files, and the checked download from a server on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rulelit import list_datasets, load_dataset, read_table
from rulelit.cli import main
from rulelit.io import _catalog
from rulelit.io.datasets import dataset_credit

# Rows, nominal attributes, numeric attributes, classes, missing cells.
OFFLINE = {
    "weather": (14, 2, 2, 2, 0),
    "contact-lenses": (24, 4, 0, 3, 0),
    "tic-tac-toe": (958, 9, 0, 2, 0),
    "monk1-full": (432, 6, 0, 2, 0),
    "monk2-full": (432, 6, 0, 2, 0),
    "monk3-full": (432, 6, 0, 2, 0),
    "titanic": (2201, 3, 0, 2, 0),
    "iris": (150, 0, 4, 3, 0),
    "wine": (178, 0, 13, 3, 0),
    "penguins": (344, 2, 5, 3, 19),
}
BENCHMARK = {
    "autos": (205, 10, 15, 6, 59),
    "balloons": (20, 4, 0, 2, 0),
    "breast-cancer": (286, 9, 0, 2, 9),
    "breast-w": (699, 0, 9, 2, 16),
    "bridges2": (107, 11, 0, 6, 71),
    "colic.ORIG": (368, 19, 7, 2, 1927),
    "contact-lenses": (24, 4, 0, 3, 0),
    "hayes-roth": (132, 4, 0, 3, 0),
    "hepatitis": (155, 13, 6, 2, 167),
    "monk1": (124, 6, 0, 2, 0),
    "monk2": (169, 6, 0, 2, 0),
    "monk3": (122, 6, 0, 2, 0),
    "mushroom": (8124, 22, 0, 2, 2480),
    "primary-tumor": (339, 17, 0, 21, 225),
    "promoters": (106, 57, 0, 2, 0),
    "solar-flare": (1066, 12, 0, 6, 0),
    "soybean": (683, 35, 0, 19, 2337),
    "tic-tac-toe": (958, 9, 0, 2, 0),
    "titanic": (2201, 3, 0, 2, 0),
    "vote-1": (435, 15, 0, 2, 381),
    "vote": (435, 16, 0, 2, 392),
    "zoo": (101, 15, 1, 7, 0),
    "bupa": (345, 0, 6, 2, 0),
    "cleveland": (303, 7, 6, 2, 7),
    "german": (1000, 13, 7, 2, 0),
    "glass": (214, 0, 9, 6, 0),
    "heart": (270, 0, 13, 2, 0),
    "horse-colic": (368, 15, 7, 2, 1927),
    "iris": (150, 0, 4, 3, 0),
    "lenses": (24, 4, 0, 3, 0),
    "pima": (768, 0, 8, 2, 0),
    "sonar": (208, 0, 60, 2, 0),
    "vehicle": (846, 0, 18, 4, 0),
    "wine": (178, 0, 13, 3, 0),
    "kr-vs-kp": (3196, 36, 0, 2, 0),
    "splice": (3190, 60, 0, 3, 0),
    "nursery": (12960, 8, 0, 5, 0),
    "letter": (20000, 0, 16, 26, 0),
    "adult": (32561, 8, 6, 2, 4262),
    "car": (1728, 6, 0, 4, 0),
}


def sizes(X, y):
    nominal = int((X.dtypes == "category").sum())
    return len(X), nominal, X.shape[1] - nominal, y.nunique(), int(X.isna().sum().sum())


def test_every_set_has_a_size_and_a_credit():
    assert list_datasets("offline") == list(OFFLINE)
    assert set(list_datasets()) == {*OFFLINE, *BENCHMARK}
    assert len(list_datasets("search-study")) == 22
    assert all(map(dataset_credit, list_datasets()))


@pytest.mark.parametrize("name", OFFLINE)
def test_an_offline_set_needs_no_file(name, cache):
    assert sizes(*load_dataset(name, download=False)) == OFFLINE[name]


@pytest.mark.parametrize(
    "name, label, rows",
    [
        ("monk1-full", 1, 216),
        ("monk2-full", 1, 142),
        ("monk3-full", 1, 228),
        ("titanic", "yes", 711),
    ],
)
def test_a_generated_set_has_the_published_class_counts(name, label, rows):
    assert (load_dataset(name)[1] == label).sum() == rows


@pytest.mark.parametrize("name", BENCHMARK)
def test_a_benchmark_set_has_its_size(name, benchmark_data):
    expected = (105, 11, 0, 6, 61) if name == "bridges2" else BENCHMARK[name]  # 2 rows lack a class
    assert sizes(*load_dataset(name, source="catalog", download=False)) == expected


@pytest.mark.filterwarnings("error")
def test_read_table_reads_every_benchmark_file(benchmark_data):
    for name, entry in _catalog.catalog().items():
        if entry.url:
            table = read_table(benchmark_data / entry.file)
            X = table.drop(columns=[entry.target, *entry.drop])
            assert sizes(X, table[entry.target]) == BENCHMARK[name], name


@pytest.mark.parametrize("name", ["tic-tac-toe", "contact-lenses"])
def test_a_generated_set_has_the_rows_of_the_file(name, benchmark_data):
    def rows(source):
        X, y = load_dataset(name, source=source, download=False)
        return sorted(X.assign(label=y).values.tolist())

    assert rows("auto") == rows("catalog")


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'penguins'"):
        load_dataset("pinguins")


FILE = b"@relation r\n@attribute a numeric\n@attribute c {x,y}\n@data\n1,x\n2,y\n"


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.fault == "hangs up":
            return
        self.send_response(404 if self.server.fault == "not found" else 200)
        self.send_header("Content-Length", str(len(FILE)))
        self.end_headers()
        bodies = {"wrong hash": FILE.replace(b"1", b"7"), "broken transfer": FILE[:20]}
        self.wfile.write(bodies.get(self.server.fault, FILE))

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("RULELIT_DATA", raising=False)
    monkeypatch.setattr(_catalog, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def server(cache, monkeypatch):
    "A host for a catalog of two small sets, which takes the place of the real one."
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        server.requests, server.fault = [], None
        base, checksum = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(FILE).hexdigest()
        entries = {
            name: _catalog.Entry(["scale"], "c", [], "", f"{name}.arff", f"{base}/{name}", checksum)
            for name in ("one", "two")
        }
        monkeypatch.setattr(_catalog, "catalog", lambda: entries)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_set_is_downloaded_once(server):
    for _ in range(2):
        assert load_dataset("one")[1].tolist() == ["x", "y"]
    assert server.requests == ["/one"]


@pytest.mark.parametrize(
    "fault, words",
    [
        ("wrong hash", "wrong checksum"),
        ("broken transfer", "download failed"),
        ("not found", "download failed"),
        ("hangs up", "download failed"),
    ],
)
def test_a_bad_download_leaves_nothing_and_says_what_to_do(server, cache, fault, words):
    server.fault = fault
    with pytest.raises(FileNotFoundError, match=f"one.arff is missing.*{words}.*RULELIT_DATA"):
        load_dataset("one")
    assert list(cache.iterdir()) == []
    server.fault = None
    assert len(load_dataset("one")[0]) == 2


def test_a_damaged_cached_file_is_fetched_again(server, cache):
    load_dataset("one")
    (cache / "one.arff").write_bytes(FILE[:-4])
    assert len(load_dataset("one")[0]) == 2


def test_download_can_be_forbidden(server):
    with pytest.raises(FileNotFoundError, match="download=False"):
        load_dataset("one", download=False)
    assert server.requests == []


def test_the_users_folder_comes_first_and_is_never_changed(server, tmp_path, monkeypatch):
    monkeypatch.setenv("RULELIT_DATA", str(tmp_path))
    (tmp_path / "one.arff").write_bytes(FILE)
    (tmp_path / "two.arff").write_bytes(b"mine")
    assert len(load_dataset("one")[0]) == 2
    with pytest.raises(OSError, match="checksum differs"):
        load_dataset("two")
    assert server.requests == [] and (tmp_path / "two.arff").read_bytes() == b"mine"


def test_the_data_command_fetches_what_is_named_or_all(server, capsys):
    assert main(["data", "two"]) == 0 and server.requests == ["/two"]
    assert main(["data"]) == 0 and server.requests == ["/two", "/one"]
    printed = capsys.readouterr()
    assert "2 of 2 files are ready" in printed.out and "100%" in printed.err


@pytest.mark.parametrize("fault, requests", [("wrong hash", 2), ("hangs up", 1)])
def test_the_data_command_reports_failures_and_stops_when_offline(server, capsys, fault, requests):
    server.fault = fault
    assert main(["data"]) == 1
    assert "Not fetched: one.arff, two.arff" in capsys.readouterr().err
    assert len(server.requests) == requests


def test_the_data_command_refuses_an_unknown_name(server, capsys):
    assert main(["data", "three"]) == 1
    assert "no 'three'" in capsys.readouterr().err
