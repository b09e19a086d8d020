import os
import shutil
import time

import pytest

from benchmarks.stand_in import StandIn
from cutline.datasets import read_captions
from cutline.errors import CutlineError
from cutline.jobs.settings import JobSettings
from cutline.options import Options
from cutline.web.folder import Folder
from tests.jobs.support import library, paint, run, snapshot


def listed(client):
    return {photo["name"]: photo for photo in client.get("/api/folder").json()["photos"]}


def save(client, name, text):
    return client.put("/api/folder/caption", params={"photo": name}, json={"text": text})


def finished_job(client, **query):
    assert client.post("/api/folder/job", params=query).status_code == 202
    while (progress := client.get("/api/folder/job").json())["running"]:
        time.sleep(0.05)
    return progress


def test_looking_writes_nothing(serve, album):
    before, client = snapshot(album), serve(album)
    assert list(listed(client)) == ["cat.png", "kitchen/coffee.png"]
    assert "cat" in client.post("/api/caption?photo=cat.png").json()["text"]
    assert snapshot(album) == before


def test_a_job_fills_the_table_and_leaves_edits_alone(serve, album):
    (album / "broken.jpg").write_text("no image")
    client = serve(album)
    save(client, "cat.png", "Chelsea,\n at home.")
    progress = finished_job(client)
    assert [progress[count] for count in ("done", "skipped", "failed", "error")] == [1, 1, 1, None]
    assert {each["name"] for each in progress["photos"]} == {"broken.jpg", "kitchen/coffee.png"}
    assert "other options" in finished_job(client, length=4)["error"]
    assert finished_job(client, length=4, redo=True)["done"] == 1
    cat, coffee = (record.text for record in read_captions(album / "captions.csv"))
    assert (cat, len(coffee.split())) == ("Chelsea, at home.", 4)


def test_a_job_can_be_stopped_and_only_one_runs(serve, tmp_path):
    library(tmp_path, 60)
    client = serve(tmp_path)
    assert [client.post("/api/folder/job").status_code for _ in range(2)] == [202, 409]
    client.delete("/api/folder/job")
    progress = client.get("/api/folder/job").json()
    assert (progress["running"], progress["error"]) == (False, None)
    assert sum(bool(each["text"]) for each in listed(client).values()) == progress["done"] < 60


@pytest.mark.parametrize(
    "outputs",
    [
        {"output": "all.jsonl"},
        {"sidecar": True, "extension": "caption"},
        {"xmp": True, "sidecar": True},
    ],
)
def test_the_commands_captions_are_reviewed_in_place(serve, tmp_path, monkeypatch, outputs):
    monkeypatch.chdir(tmp_path)
    paths = library(tmp_path / "inner", 6)
    run(".", **outputs)
    client = serve(tmp_path)
    doubted = sorted(paths, key=lambda path: StandIn(Options()).caption(path).confidence)
    first, *others = (f"inner/{path.name}" for path in doubted)
    assert list(listed(client)) == [first, *others]
    save(client, first, "Mine.")
    assert list(listed(client)) == [*others, first]
    assert run(".", {"seed": 1}, redo=True, **outputs).done == 5
    assert listed(client)[first]["text"] == "Mine."
    assert not (tmp_path / "captions.csv").exists()


def test_other_peoples_files_are_left_alone(serve, album):
    (album / "captions.csv").write_text("image,caption\ncat.png,Theirs\n")
    (album / "cat.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    before, client = snapshot(album), serve(album)
    assert len(client.get("/api/about").json()["folder"]["notes"]) == 2
    save(client, "cat.png", "Mine.")
    assert before.items() <= snapshot(album).items()
    assert listed(serve(album))["cat.png"]["text"] == "Mine."
    with pytest.raises(CutlineError, match=r"captions\.csv"):
        Folder(str(album), JobSettings(output=str(album / "captions.csv")))


def test_nothing_outside_the_folder_is_served(serve, album):
    private = paint(album.parent / "album-private" / "private.png")
    private.with_suffix(".txt").write_text("Private words.")
    (album / "link.png").symlink_to(private)
    (album / "linked").symlink_to(private.parent)
    (album / "cat.txt").symlink_to(private.with_suffix(".txt"))
    client = serve(album, sidecar=True)
    assert set(listed(client)) == {"cat.png", "kitchen/coffee.png"}
    assert "Private" not in client.get("/api/folder").text
    assert save(client, "cat.png", "Mine.").status_code == 422
    (album / "kitchen" / "coffee.png").unlink()
    (album / "kitchen" / "coffee.png").symlink_to(private)
    names = ["link.png", "linked/private.png", "../album-private/private.png", "kitchen/coffee.png"]
    for name in (*names, str(private), "cat.txt"):
        assert client.get("/api/preview", params={"photo": name}).status_code == 404
        assert save(client, name, "Mine.").status_code == 404
    assert client.get("/static/%2e%2e/app.py").status_code == 404


def test_a_damaged_sidecar_hides_no_other_caption(serve, tmp_path):
    library(tmp_path, 5)
    run(tmp_path, xmp=True)
    (tmp_path / "003.png.xmp").write_text("<not xml")
    photos = listed(serve(tmp_path))
    assert "sidecar" in photos.pop("003.png")["problem"]
    assert all(each["text"] for each in photos.values())


def test_odd_names_can_be_shown_and_saved(serve, tmp_path, photo):
    for name in ("a & b #1?.png", "猫 100%+.png", os.fsdecode(b"caf\xe9.png")):
        shutil.copy(photo, tmp_path / name)
    client = serve(tmp_path)
    for name in listed(client):
        assert client.get("/api/preview", params={"photo": name}).status_code == 200
        save(client, name, f"Of {name}")
    assert [each["text"] == f"Of {name}" for name, each in listed(client).items()] == [True] * 3


@pytest.mark.parametrize("text", ["", " \n", None, 7, "long " * 5000], ids=lambda x: repr(x)[:8])
def test_what_is_no_caption_is_not_saved(serve, album, text):
    assert save(serve(album), "cat.png", text).status_code == 400
    assert not (album / "captions.csv").exists()
