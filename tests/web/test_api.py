import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from starlette.datastructures import QueryParams

from cutline import Captioner, CutlineError
from cutline.options import Options
from cutline.options.controls import Controls
from cutline.options.fields import declarations
from cutline.web.exchange import LARGEST_UPLOAD
from cutline.web.query import OPTIONS, Query


def post(client, path, photo, **query):
    response = client.post(f"/api/{path}", params=query, content=photo.read_bytes())
    assert response.status_code == 200, response.text
    return response.json()


def options_for(pairs):
    return Query(QueryParams(pairs), OPTIONS).options({})


def test_a_caption_is_the_librarys_with_its_words_explained(serve, photo):
    expected = Captioner(n=2, tags=True, traced=True).caption(photo)
    answer = post(serve(), "caption", photo, n=2, tags=True, traced=True)
    assert (answer["text"], answer["confidence"]) == (expected.text, expected.confidence)
    assert [each["text"] for each in answer["others"]] == [each.text for each in expected.others]
    assert answer["tags"] == list(expected.tags)
    assert [step["sentence"] for step in answer["trace"]] == [x.sentence for x in expected.trace]
    assert max(word["support"] or 0 for word in answer["words"]) > 0.7


def test_eight_clients_get_their_own_answers(serve, photos):
    client, asked = serve(), [(photo, length) for length in (5, 9) for photo in photos]
    expected = [Captioner(length=length).caption(photo).text for photo, length in asked]
    assert len(set(expected)) == 8
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda each: post(client, "caption", each[0], length=each[1]), asked)
        assert [answer["text"] for answer in answers] == expected


def test_locked_words_stay(serve, photo):
    text = "A dog near the window."
    answer = post(serve(), "caption", photo, text=text, lock=[2, 3, 4])
    assert answer["text"].endswith(" near the window.")
    assert "dog" not in answer["text"]


def test_any_caption_can_be_explained_and_corrected(serve, photo):
    client = serve()
    assert post(client, "explain", photo, text="A  dog\nasleep")["words"][1]["support"] < 0.35
    found = post(client, "alternatives", photo, text="A dog.", word=1, ban="tabby")["alternatives"]
    assert "A cat." in [each["text"] for each in found]
    assert not any("tabby" in each["text"] for each in found)


def test_bad_requests_get_a_message_and_the_server_carries_on(serve, photo):
    client, image = serve(), photo.read_bytes()
    for path, request, status, message in [
        ("caption", {"content": b""}, 422, "empty"),
        ("caption", {"content": b"<html>"}, 422, "not an image"),
        ("caption", {"content": image[:2000]}, 422, "truncated or damaged"),
        ("caption", {"files": {"image": image}}, 400, "--data-binary"),
        ("caption?length=99", {"content": image}, 400, "--length must be"),
        ("caption?n=many", {"content": image}, 400, "whole number"),
        ("caption?ban=cat&include=cat", {"content": image}, 400, "contradicts"),
        ("caption?lock=1", {"content": image}, 400, "value for text"),
        ("caption?photo=cat.png", {}, 404, "without a folder"),
        ("alternatives?text=A+cat&word=7", {"content": image}, 400, "no word 7"),
        ("csv", {"content": b"{"}, 400, "JSON"),
        ("csv", {"json": [{"name": 1}]}, 400, "a list of objects"),
        ("nothing", {}, 404, "Not Found"),
    ]:
        response = client.post(f"/api/{path}", **request)
        assert (response.status_code, message in response.json()["error"]) == (status, True), path
    assert post(client, "caption", photo)["text"]


@pytest.mark.parametrize("declared", [True, False])
def test_an_oversized_upload_is_refused(serve, declared):
    client, chunk = serve(), bytes(LARGEST_UPLOAD // 100)
    headers = {"content-length": str(101 * len(chunk))} if declared else {}
    response = client.post("/api/caption", content=iter([chunk] * 101), headers=headers)
    assert response.status_code == 413
    assert "200 MB" in response.json()["error"]
    assert client.get("/api/about").status_code == 200


def test_a_preview_is_upright_and_has_no_metadata(serve):
    exif, stored = Image.Exif(), io.BytesIO()
    exif.update({274: 6, 271: "A maker"})
    Image.new("RGB", (60, 20)).save(stored, "JPEG", exif=exif)
    shown = Image.open(io.BytesIO(serve().post("/api/preview", content=stored.getvalue()).content))
    assert (shown.size, dict(shown.getexif())) == ((20, 60), {})


def test_no_downloaded_cell_is_a_formula(serve):
    rows = [{"name": "=a.jpg", "text": "=1+1", "confidence": 0.5}]
    table = list(csv.reader(io.StringIO(serve().post("/api/csv", json=rows).text)))
    assert table == [["file_name", "text", "confidence"], ["./=a.jpg", "'=1+1", "0.5"]]


def test_every_control_can_be_set_and_no_file_model_or_device():
    assert {each.name for each in declarations(Controls)} <= set(OPTIONS)
    for name in ("model", "memory", "matcher", "lm", "device", "attention", "exact"):
        with pytest.raises(CutlineError, match=f"cannot set '{name}'"):
            options_for({name: "x"})
    given = [("ban", "a, b"), ("ban", "c"), ("neutral", "True"), ("seed", "3"), ("length", "6-9")]
    assert options_for(given) == Options(ban=["a", "b", "c"], neutral=True, seed=3, length="6-9")


@pytest.mark.parametrize("ban", ["words", "words.txt", "~/words", "a, words ,b", "a,words.txt,b"])
def test_a_ban_never_reads_a_file(ban, tmp_path, monkeypatch):
    (tmp_path / "words").write_text("private")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CutlineError, match="looks like a file"):
        options_for({"ban": ban})


@given(
    st.lists(st.tuples(st.sampled_from(OPTIONS), st.text(max_size=8) | st.just("8")), max_size=3)
)
def test_any_query_gives_options_or_a_message(pairs):
    try:
        options = options_for(pairs)
    except CutlineError as error:
        assert any(name in str(error) for name, _ in pairs)
    else:
        assert (options.model, options.memory, options.device) == (None, None, "auto")
