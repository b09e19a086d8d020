import csv
import json
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cutline.datasets.reading import read_records
from cutline.errors import CutlineError
from cutline.jobs.saved import read_saved, save_edit
from cutline.jobs.settings import JobSettings
from cutline.jobs.writers.formats import COCO_RESULTS, CSV, JSON_LINES
from cutline.jobs.writers.gallery import GALLERY
from tests.jobs.support import (
    counts,
    expected,
    library,
    no_model,
    paint,
    rows,
    run,
    snapshot,
    texts,
)

TABLES = ["out.jsonl", "out.json", "out.csv", "out.HTML"]
ODD_NAMES = ["=1+1.png", "a\nb.png", 'q",<b>&#?%.png', "\u732b\u2028.png", os.fsdecode(b"\xe9.png")]


@pytest.mark.parametrize("name", TABLES)
def test_a_rerun_does_only_what_is_missing_whatever_the_names(name, tmp_path):
    for number, odd in enumerate(ODD_NAMES):
        paint(tmp_path / odd, number)
    options, output = {"n": 3, "tags": True}, tmp_path / name
    assert counts(run(tmp_path, options, output=output)) == (5, 0, 0)
    before = snapshot(tmp_path)
    assert counts(run(tmp_path, options, no_model, output=output)) == (0, 5, 0)
    assert snapshot(tmp_path) == before
    paint(tmp_path / "new.png", 9)
    assert counts(run(tmp_path, options, output=output)) == (1, 5, 0)
    in_steps = output.read_text("utf-8")
    output.unlink()
    assert counts(run(sorted(tmp_path.glob("*.png"))[::-1], options, output=output)) == (6, 0, 0)
    assert output.read_text("utf-8") == in_steps


@pytest.mark.parametrize("form", [JSON_LINES, COCO_RESULTS, CSV, GALLERY])
@given(st.lists(st.text(st.characters(codec="utf-8")) | st.text("'=-+@1 ,;\"\t\r\n<"), max_size=4))
def test_any_text_is_read_back_as_it_was(form, captions):
    table = [
        {"file_name": f"{i}.jpg", "text": x, "confidence": 0.5} for i, x in enumerate(captions)
    ]
    assert form.parse("".join(form.render(table))) == table


@pytest.mark.parametrize("name", TABLES[:3])
def test_evaluate_reads_every_table(name, tmp_path):
    images = library(tmp_path, 3)
    run(tmp_path, {"tags": True}, output=tmp_path / name)
    read = {record.image: record.text for record in read_records(tmp_path / name)}
    assert read == {image.name: expected(image) for image in images}


def test_hugging_face_loads_the_json_lines(tmp_path):
    pytest.importorskip("datasets")
    images = library(tmp_path / "set" / "pictures", 2)
    run(tmp_path / "set", {"tags": True}, output=tmp_path / "set" / "metadata.jsonl")
    script = (
        "import datasets, json; data = datasets.load_dataset('imagefolder', data_dir='set')\n"
        "print(json.dumps([(x['image'].getpixel((0, 0))[0], x['text']) for x in data['train']]))"
    )
    alone = {**os.environ, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1"}
    alone |= {"HF_DATASETS_OFFLINE": "1", "USE_TORCH": "0"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=alone)
    assert json.loads(printed) == [[number, expected(x)] for number, x in enumerate(images)]


def test_pycocotools_loads_the_results_and_no_two_images_share_an_id(tmp_path):
    coco = pytest.importorskip("pycocotools.coco").COCO()
    names = ["000000000139.jpg", "COCO_val2014_000000000042.jpg", "a/7.jpg", "b/7.jpg", "dog.jpg"]
    ids = [139, 42, *names[2:]]
    images = [paint(tmp_path / name, number) for number, name in enumerate(names)]
    run(images[:3], output=tmp_path / "out.json")
    run(images, output=tmp_path / "out.json")
    coco.dataset = {"info": {}, "images": [{"id": each} for each in ids], "annotations": []}
    coco.createIndex()
    results = coco.loadRes(str(tmp_path / "out.json")).imgToAnns
    assert [results[each][0]["caption"] for each in ids] == list(map(expected, images))


def test_names_lead_from_the_output_to_the_image_through_links(tmp_path):
    image = paint(tmp_path / "disk" / "photos" / "a.png")
    (tmp_path / "deep" / "er").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "deep" / "er")
    (tmp_path / "link" / "photos").symlink_to(image.parent)
    run(image, output=tmp_path / "link" / "far.jsonl")
    run(tmp_path / "link" / "photos", output=tmp_path / "link" / "near.jsonl")
    assert list(texts(tmp_path / "link" / "far.jsonl")) == ["../../disk/photos/a.png"]
    assert list(texts(tmp_path / "link" / "near.jsonl")) == ["photos/a.png"]


def test_no_cell_of_a_csv_is_a_formula(tmp_path):
    images = [paint(tmp_path / f"{mark}cmd.png") for mark in "=+-@"]
    settings = JobSettings(output=tmp_path / "out.csv")
    for image in images:
        save_edit(image, f"{image.name[0]}SUM(A1)", settings)
    with (tmp_path / "out.csv").open(newline="") as file:
        table = list(csv.reader(file))
    assert not [cell for row in table for cell in row if cell.startswith(tuple("=+-@"))]
    assert all((tmp_path / row[0]).exists() for row in table[1:])
    assert read_saved(images, settings)[str(images[0])].text == "=SUM(A1)"


def test_the_gallery_shows_every_image_and_its_text_stays_text(tmp_path):
    attack = '"><script>alert(1)</script><!--'
    image = paint(tmp_path / "<img onerror=x>#1.png")
    Image.new("RGB", (800, 600), "red").save(tmp_path / "scan.tif")
    run(tmp_path, output=tmp_path / "out.html")
    save_edit(image, attack, JobSettings(output=tmp_path / "out.html"))
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed((tmp_path / "out.html").read_text("utf-8"))
    pictures = [attributes for tag, attributes in tags if tag == "img"]
    assert [tag for tag, _ in tags].count("script") == 2
    assert pictures[0]["alt"] == attack
    shown = [Image.open(tmp_path / unquote(each["src"])).format for each in pictures]
    assert shown == ["PNG", "JPEG"]


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("theirs", ["notes", '{"file_name": "000.png", "text": "Mine."}\n'])
def test_a_strangers_file_is_replaced_only_on_request_and_a_copy_is_kept(name, theirs, tmp_path):
    library(tmp_path, 2)
    (output := tmp_path / name).write_text(theirs)
    before = snapshot(tmp_path)
    for settings in ({}, {"redo": True}):
        with pytest.raises(CutlineError, match=r"no record of writing it.*--overwrite"):
            run(tmp_path, captioner=no_model, output=output, **settings)
    assert snapshot(tmp_path) == before
    assert counts(run(tmp_path, output=output, overwrite=True)) == (2, 0, 0)
    assert [each.read_text() for each in tmp_path.glob(".cutline/replaced/*")] == [theirs]


def test_overwrite_loses_nothing_when_no_caption_comes(tmp_path):
    (tmp_path / "empty.png").touch()
    (output := tmp_path / "out.jsonl").write_text("mine")
    assert run(tmp_path, output=output, overwrite=True).failed == 1
    assert output.read_text() == "mine"


def test_edits_survive_and_two_kinds_of_caption_never_mix(tmp_path):
    images, output = library(tmp_path, 4), tmp_path / "out.jsonl"
    run(images[:3], output=output)
    table = rows(output)
    table[0] |= {"text": "My own words.", "licence": "CC0"}
    table[1] = {"file_name": "elsewhere.jpg", "text": "Added by hand."}
    output.write_bytes(b"\xef\xbb\xbf" + "\r\n\r\n".join(map(json.dumps, table)).encode())
    assert counts(run(tmp_path, output=output)) == (2, 2, 0)
    with pytest.raises(CutlineError, match=r"3 images made with other options.*--seed 5"):
        run(tmp_path, {"seed": 5}, no_model, output=output)
    assert counts(run(tmp_path, {"seed": 5}, output=output, redo=True)) == (3, 1, 0)
    fresh = {image.name: expected(image, seed=5) for image in images}
    assert texts(output) == fresh | {"000.png": "My own words.", "elsewhere.jpg": "Added by hand."}
    assert rows(output)[0]["licence"] == "CC0"
    assert counts(run(tmp_path, {"seed": 5}, output=output, overwrite=True)) == (1, 3, 0)
    assert texts(output)["000.png"] == fresh["000.png"]


def test_a_field_that_a_person_added_outlives_the_caption(tmp_path):
    image, output = paint(tmp_path / "a.png"), tmp_path / "out.jsonl"
    run(image, {"tags": True}, output=output)
    output.write_text(json.dumps(rows(output)[0] | {"licence": "CC0"}))
    assert run(paint(image, 1), {"tags": True}, output=output).done == 1
    assert run(image, output=output, redo=True).done == 1
    [row] = rows(output)
    assert (row["text"], row["licence"], row.get("tags")) == (expected(image), "CC0", None)


def test_a_csv_that_a_spreadsheet_saved_keeps_its_edits_and_columns(tmp_path):
    images, output = library(tmp_path, 3), tmp_path / "out.csv"
    run(images[:2], output=output)
    saved = (
        "\ufeffFile_Name;Text;Confidence;Score;\r\n000.png;Caf\u00e9, by hand;0,5;-1;\r\n;;;;\r\n"
        f"001.png;{expected(images[1])};0,25\r\n"
    )
    output.write_bytes(saved.encode())
    summary = run(tmp_path, output=output)
    assert counts(summary) == (1, 2, 0)
    assert summary.notes[0].startswith("kept 1 caption that a person wrote")
    with output.open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file))[1] == ["000.png", "Caf\u00e9, by hand", "0.5", "-1"]


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("out.jsonl", lambda data: data + b"{oops\n", "line 3 is not valid JSON"),
        ("out.json", lambda data: data[:-4], "is not valid JSON"),
        ("out.csv", lambda data: data + b"a.png,caf\xe9\n", "not saved as UTF-8"),
        ("out.csv", lambda data: data + b"a.png,one,0.5,more\n", "under no column name"),
        ("out.csv", lambda data: b"My title\n" + data, "first row"),
        ("out.html", lambda data: data.replace(b"<p>A ", b"<p>My "), "was changed"),
    ],
)
def test_a_table_that_cannot_be_kept_whole_is_left_alone(name, damage, cause, tmp_path):
    images, output = library(tmp_path, 3), tmp_path / name
    run(images[:2], output=output)
    output.write_bytes(damaged := damage(output.read_bytes()))
    with pytest.raises(CutlineError, match=cause):
        run(tmp_path, output=output)
    assert output.read_bytes() == damaged


def test_a_changed_image_is_captioned_again_but_a_copied_library_is_not(tmp_path):
    library(tmp_path / "old", 3)
    run(tmp_path / "old", output=tmp_path / "old" / "out.jsonl", sidecar=True)
    new = shutil.copytree(tmp_path / "old", tmp_path / "new", copy_function=shutil.copy)
    settings = {"output": new / "out.jsonl", "sidecar": True}
    assert counts(run(new, captioner=no_model, **settings)) == (0, 3, 0)
    changed = paint(new / "001.png", 77)
    assert counts(run(new, **settings)) == (1, 2, 0)
    assert texts(new / "out.jsonl")["001.png"] == expected(changed)
    assert (new / "001.txt").read_text().strip() == expected(changed)


def test_a_memory_counts_by_its_sentences_and_the_device_not_at_all(tmp_path):
    image, output, memory = paint(tmp_path / "a.png"), tmp_path / "out.jsonl", tmp_path / "m.txt"
    memory.write_text("A dog.")
    run(image, {"memory": memory}, output=output)
    moved = memory.rename(tmp_path / "moved.txt")
    assert run(image, {"memory": moved, "device": "cpu"}, output=output).skipped == 1
    moved.write_text("A cat.")
    with pytest.raises(CutlineError, match="other options"):
        run(image, {"memory": moved}, output=output)


def test_a_trace_has_a_row_for_each_step_and_is_not_doubled(tmp_path):
    image, trace = paint(tmp_path / "a.png"), tmp_path / "steps.log"
    for _ in range(2):
        assert run(image, trace=trace).done == 1
    first, last = rows(trace)
    assert first["sentence"] == "A draft."
    step = {"sentence": expected(image), "slot": 1, "scores": {"match": 0.2}, "accepted": True}
    assert last == {"file_name": "a.png", **step}


def test_a_record_of_format_one_is_understood_and_a_later_one_refused(tmp_path):
    image, output = paint(tmp_path / "a.png"), tmp_path / "out.jsonl"
    output.write_text('{"file_name": "a.png", "text": "A dog.", "confidence": 0.5}\n')
    (record := tmp_path / ".cutline" / "out.jsonl.record").parent.mkdir()
    entry = '{"name": "a.png", "mark": "e7f1277a313210bc", "recipe": "", "release": "0.1.0"}\n'
    record.write_text('{"cutline_record": 1}\n' + entry)
    assert read_saved([image], JobSettings(output=output)) == {str(image): ("A dog.", 0.5, False)}
    record.write_text('{"cutline_record": 2}\n' + entry)
    with pytest.raises(CutlineError, match="later Cutline"):
        run(image, output=output)
