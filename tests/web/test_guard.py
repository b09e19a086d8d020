import pytest

SAVE = {"url": "/api/folder/caption?photo=cat.png", "json": {"text": "Written from elsewhere."}}


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "same-site"},
        {"host": "other.example", "origin": "http://other.example"},
        {"host": "localhost.other.example"},
    ],
)
def test_other_sites_can_neither_write_nor_read(serve, album, headers):
    client = serve(album)
    assert client.put(**SAVE, headers=headers).status_code == 403
    assert client.post("/api/folder/job", headers=headers).status_code == 403
    assert client.get("/api/preview?photo=cat.png", headers=headers).status_code == 403
    assert sorted(path.name for path in album.iterdir()) == ["cat.png", "kitchen"]


def test_the_page_itself_and_links_to_it_are_let_in(serve, album):
    client = serve(album)
    own = {"host": "localhost:9000", "origin": "http://localhost:9000"}  # As through a tunnel.
    assert client.put(**SAVE, headers=own).status_code == 200
    page = client.get("/", headers={"sec-fetch-site": "cross-site"})
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_with_a_key_only_its_holders_get_in(serve, album):
    client = serve(album, key="sesame")
    for path in ("/", "/?key=wrong", "/?key=é", "/api/folder", "/static/main.js"):
        assert client.get(path).status_code == 401
    assert client.get("/api/folder", headers={"authorization": "Bearer sesame"}).status_code == 200
    assert client.get("/?key=sesame", follow_redirects=True).url.query == b""
    assert client.get("/api/folder").status_code == 200
    assert client.put(**SAVE, headers={"origin": "https://other.example"}).status_code == 403
