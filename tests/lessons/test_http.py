import json
import shlex
import subprocess
import sys

from tests.lessons.helpers import SECRET, descriptions, entry, write_lines


def test_routes(serve, store):
    entries = [entry(f"Docker tip {number}") for number in range(5)]
    write_lines(store.directory / "patterns.jsonl", entries)
    server = serve()
    summary = json.loads(subprocess.run(shlex.split(server.curl_line), capture_output=True).stdout)
    assert summary == {"patterns": 5, "mistakes": 0, "successes": 0, "location": str(store.directory)}
    page = {"type": "patterns", "entries": entries[3:], "total": 5, "limit": 4, "offset": 3}
    assert server.curl("/memory/patterns?limit=4&offset=3") == (200, page)
    assert server.curl("/memory/search?q=docker+4")[1]["results"] == [entries[4] | {"type": "patterns"}]
    by_type = {"patterns": 5, "mistakes": 0, "successes": 0}
    assert server.curl("/memory/stats") == (200, {"byCategory": by_type, "byProject": {"shop": 5}})
    posts = [server.curl("/memory/mistakes", "-d", '{"description": "Slip"}')[0] for _ in range(2)]
    assert posts == [201, 200]
    status, cleared = server.curl("/memory/patterns", "-X", "DELETE")
    assert (status, cleared["removed"]) == (200, 5)
    assert json.loads(next(store.directory.glob("backups/*")).read_bytes())["patterns"] == entries
    assert (descriptions("patterns"), descriptions("mistakes")) == ([], ["Slip"])


def test_bad_parameters_get_a_4xx_with_a_message(serve):
    server = serve()
    for status, word, *request in [
        (400, "limit", "/memory/patterns?limit=ten"),
        (400, "limit", "/memory/patterns?limit=" + "9" * 5000),
        (400, "offset", "/memory/patterns?offset=-1"),
        (400, "q=", "/memory/search"),
        (400, "q=", "/memory/search?q=%00+"),
        (404, "patterns", "/memory/config"),
        (404, "patterns", "/memory/all", "-X", "DELETE"),
        (404, "Not Found", "/memory/..%2Fconfig"),
        (405, "Not Allowed", "/memory", "-X", "DELETE"),
        (400, "JSON", "/memory/patterns", "-d", "{"),
        (400, "description", "/memory/patterns", "-d", "[]"),
        (400, "description", "/memory/patterns", "-d", '{"description": "\\u0000"}'),
        (400, "project", "/memory/patterns", "-d", '{"description": "a", "project": 1}'),
        (413, "KB", "/memory/patterns", "-d", "a" * 70_000),
    ]:
        answered, reply = server.curl(*request)
        assert (answered, word in reply["error"]) == (status, True), request


def test_localhost_exposure_is_refused(serve, tmp_path):
    guarded, unguarded = serve(), serve("--no-auth")
    post = ("/memory/patterns", "-d", '{"description": "planted"}')
    assert guarded.curl(*post, token=False)[0] == 401
    assert guarded.curl("/memory", "-H", "Authorization: Bearer wröng", token=False)[0] == 401
    for server in (guarded, unguarded):
        for header in ("Origin: https://site.invalid", "Origin: null", "Host: localhost.site.invalid"):
            assert server.curl(*post, "-H", header)[0] == 403
    assert descriptions("patterns") == []
    own = f"Origin: http://localhost:{unguarded.port}"
    assert unguarded.curl("/memory", "-H", own, "-D", tmp_path / "headers", token=False)[0] == 200
    assert "access-control" not in (tmp_path / "headers").read_text().lower()


def test_port_collision_is_a_clear_error_and_a_token_fits_one_store(serve, thrice, tmp_path, monkeypatch):
    first = serve()
    monkeypatch.setenv("HOME", str(tmp_path / "other"))
    refused = thrice("serve", "--port", first.port, status=1)
    assert (refused.stdout, "is in use" in refused.stderr, "--port" in refused.stderr) == ("", True, True)
    second = serve()
    assert second._replace(port=first.port).curl("/memory")[0] == 401
    assert second.curl("/memory")[1]["location"].startswith(str(tmp_path / "other"))


def test_lone_surrogates_and_secrets_do_not_reach_api_replies(serve, store):
    planted = f"deploy \udc9f with {SECRET}"
    write_lines(store.directory / "patterns.jsonl", [entry(planted)])
    server = serve()
    assert server.curl("/memory/mistakes", "-d", json.dumps({"description": planted}))[0] == 201
    for path in ("/memory/patterns", "/memory/mistakes", "/memory/search?q=deploy"):
        assert "deploy \ufffd with [REDACTED]" in str(server.curl(path))
    assert SECRET[4:12] not in str(server.curl(f"/memory/search?q={SECRET}"))
    assert SECRET[4:12] not in (store.directory / "mistakes.jsonl").read_text()


def test_missing_extra_names_the_remedy(tmp_path):
    script = "import sys; sys.modules['uvicorn'] = None; from thrice.cli.main import main; main(['serve'])"
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, "pip install '.[serve]'" in result.stderr) == (1, True)
