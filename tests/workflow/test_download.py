import functools
import http.server
import threading

import pytest
from workflow_runs import ROOT, run

from gibbs.pipeline.census import FILE_NAME, check_census

TARGET = f"results/thesis/downloads/{FILE_NAME}"


@pytest.fixture
def fetch(tmp_path):
    """Run the download rule against a loopback server that offers the given bytes."""
    if (ROOT / "resources" / FILE_NAME).exists():
        pytest.skip("the census is here already")
    (served := tmp_path / "served").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def fetch(content, succeeds):
        (served / FILE_NAME).write_bytes(content)
        url = f"census_url=http://127.0.0.1:{server.server_port}/{FILE_NAME}"
        options = TARGET, "--config", "download=true", url
        return run(tmp_path, *options, succeeds=succeeds, no_proxy="127.0.0.1")

    yield fetch
    server.shutdown()
    server.server_close()


def test_the_census_is_fetched(fetch, tmp_path, outside_data):
    census = (outside_data / FILE_NAME).read_bytes()
    fetch(census, succeeds=True)
    assert (tmp_path / TARGET).read_bytes() == census


def test_a_download_with_another_hash_is_refused(fetch, tmp_path):
    assert "is not the census" in fetch(b"other", succeeds=False)
    assert not (tmp_path / TARGET).exists()


def test_other_data_do_not_pass_for_the_census():
    with pytest.raises(ValueError, match="21,457 trees"):
        check_census("copy.xls", 21_457, 225)
