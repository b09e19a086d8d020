import json
import shutil
import subprocess

import pytest

from cutline.datasets.reading import read_records
from cutline.errors import CutlineError
from cutline.jobs.saved import read_saved, save_edit
from cutline.jobs.settings import JobSettings
from tests.jobs.support import counts, expected, library, no_model, paint, run, snapshot, visible

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")

EDITED_XMP = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><!-- kept -->
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:darktable="http://darktable.sf.net/"
    xmp:Rating="4" xmp:Label="two&#xA;lines" FIELD>
   <dc:subject><rdf:Bag><rdf:li>Zo\u00eb</rdf:li><rdf:li>Picture</rdf:li></rdf:Bag></dc:subject>
   <darktable:history><rdf:Seq><rdf:li darktable:operation="crop"/></rdf:Seq></darktable:history>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>"""


def exiftool(path):
    [fields] = json.loads(subprocess.check_output(["exiftool", "-j", "-xmp:all", "-warning", path]))
    return {name: value for name, value in fields.items() if name != "SourceFile"}


def sidecars(folder):
    return {x: data.decode().strip() for x, data in visible(folder).items() if x.endswith(".txt")}


def test_a_sidecar_is_one_line_with_the_best_caption_and_images_are_untouched(tmp_path):
    image = paint(tmp_path / "dog.v2.png")
    before = image.read_bytes(), image.stat().st_mtime_ns
    run(tmp_path, {"n": 5, "tags": True}, sidecar=True, extension="caption", prefix="ohwx\u00e9,\n")
    assert (tmp_path / "dog.v2.caption").read_bytes() == f"ohwx\u00e9, {expected(image)}\n".encode()
    assert (image.read_bytes(), image.stat().st_mtime_ns) == before


def test_images_that_differ_only_in_extension_never_share_a_sidecar(tmp_path):
    names = ["a.jpg", "a.png", "a.jpg.png", "B.jpg", "b.PNG"]
    images = [paint(tmp_path / name, number) for number, name in enumerate(names)]
    assert "whole name" in run(images[0], sidecar=True).notes[0]
    assert counts(run(tmp_path, sidecar=True)) == (4, 1, 0)
    assert sidecars(tmp_path) == {f"{image.name}.txt": expected(image) for image in images}


def test_a_sidecar_stays_with_its_image_when_a_namesake_arrives(tmp_path):
    first = paint(tmp_path / "a.png", 1)
    run(tmp_path, sidecar=True)
    second = paint(tmp_path / "a.jpg", 2)
    assert counts(run(tmp_path, sidecar=True)) == (1, 1, 0)
    assert sidecars(tmp_path) == {"a.txt": expected(first), "a.jpg.txt": expected(second)}


def test_evaluate_reads_the_sidecars(tmp_path):
    images = library(tmp_path, 3)
    run(tmp_path, sidecar=True)
    assert [record.text for record in read_records(tmp_path)] == list(map(expected, images))


def test_people_keep_their_captions_until_overwrite(tmp_path):
    images = library(tmp_path, 5)
    (tmp_path / "000.TXT").write_bytes(b"Caf\xe9 by hand\r\n")
    (tmp_path / "001.txt").touch()
    assert counts(run(tmp_path, sidecar=True)) == (4, 1, 0)
    (tmp_path / "002.txt").write_text("Edited.")
    (tmp_path / "003.txt").write_text("")
    (tmp_path / "004.txt").write_bytes(f"\ufeff{expected(images[4])}\r\n".encode())
    summary = run(tmp_path, {"seed": 5}, no_model, sidecar=True)
    assert [note.partition(" (")[0] for note in summary.notes] == [
        "kept 3 captions that a person wrote or edited",
        "kept 2 captions that Cutline made with other options",
    ]
    assert counts(run(tmp_path, {"seed": 5}, sidecar=True, redo=True)) == (2, 3, 0)
    assert counts(run(tmp_path, {"seed": 5}, sidecar=True, overwrite=True)) == (3, 2, 0)
    kept = sorted(each.read_bytes() for each in tmp_path.glob(".cutline/replaced/*"))
    assert kept == [b"Caf\xe9 by hand\r\n", b"Edited."]
    assert (tmp_path / "002.txt").read_text().strip() == expected(images[2], seed=5)


def test_a_sidecar_that_cannot_be_written_fails_only_its_image(tmp_path):
    images = library(tmp_path, 3)
    paint(tmp_path / f"{'n' * 251}.png")
    (tmp_path / "000.png.xmp").mkdir()
    (tmp_path / "001.png.xmp").write_text("<x:xmpmeta")
    summary = run(tmp_path, xmp=True, overwrite=True, output=tmp_path / "out.csv")
    assert counts(summary) == (1, 0, 3)
    assert (tmp_path / "001.png.xmp").read_text() == "<x:xmpmeta"
    assert len(read_saved(images, JobSettings(output=tmp_path / "out.csv"))) == 3


def test_a_link_named_as_a_sidecar_is_not_written_through(tmp_path):
    image = paint(tmp_path / "a.png")
    before = image.read_bytes()
    (tmp_path / "a.txt").symlink_to(image)
    run(tmp_path, sidecar=True, overwrite=True)
    assert image.read_bytes() == before


def test_a_dry_run_writes_nothing(tmp_path):
    library(tmp_path, 2)
    before = snapshot(tmp_path)
    everything = {"output": tmp_path / "new" / "out.csv", "sidecar": True, "xmp": True}
    assert run(tmp_path, captioner=no_model, dry_run=True, **everything).done == 2
    assert snapshot(tmp_path) == before
    assert not (tmp_path / "new").exists()


@needs_exiftool
def test_exiftool_reads_a_new_xmp_sidecar(tmp_path):
    image = paint(tmp_path / "a.png")
    run(image, {"tags": True}, xmp=True)
    assert exiftool(tmp_path / "a.png.xmp") == {
        "Description": expected(image),
        "AltTextAccessibility": expected(image),
        "Subject": ["picture", "seed 0"],
    }
    save_edit(image, text := '<b>Zo\u00eb</b> & "\u732b" ]]>', JobSettings(xmp=True))
    assert exiftool(tmp_path / "a.png.xmp")["Description"] == text


@needs_exiftool
@pytest.mark.parametrize("name", ["a.png.xmp", "a.XMP"])
def test_an_existing_xmp_sidecar_keeps_all_that_it_had(name, tmp_path):
    image, sidecar = paint(tmp_path / "a.png"), tmp_path / name
    sidecar.write_text(EDITED_XMP.replace("FIELD", ""), "utf-8")
    sidecar.chmod(0o600)
    before = exiftool(sidecar)
    run(image, {"tags": True}, xmp=True)
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-rating=5", sidecar], check=True)
    sidecar.chmod(0o600)
    assert run(image, {"tags": True, "seed": 1}, xmp=True, redo=True).done == 1
    after, text = exiftool(sidecar), expected(image, seed=1)
    del after["XMPToolkit"]
    new = {"Description": text, "AltTextAccessibility": text, "Rating": 5}
    assert after == before | new | {"Subject": ["Zo\u00eb", "Picture", "seed 1"]}
    assert set(visible(tmp_path)) == {"a.png", name}
    assert sidecar.stat().st_mode & 0o777 == 0o600


@needs_exiftool
def test_a_persons_xmp_description_is_kept_and_translations_outlive_overwrite(tmp_path):
    first, second = library(tmp_path, 2)
    (tmp_path / "000.xmp").write_text(EDITED_XMP.replace("FIELD", 'dc:description="Mine"'), "utf-8")
    command = ["exiftool", "-q", "-description=Mine", "-description-de=Meins", f"{second}.xmp"]
    subprocess.run(command, check=True)
    before = snapshot(tmp_path)
    assert counts(run(tmp_path, captioner=no_model, xmp=True, redo=True)) == (0, 2, 0)
    assert snapshot(tmp_path) == before
    run(tmp_path, xmp=True, overwrite=True)
    assert exiftool(tmp_path / "000.xmp")["Description"] == expected(first)
    fields = exiftool(f"{second}.xmp")
    assert (fields["Description"], fields["Description-de"]) == (expected(second), "Meins")


def test_a_raw_files_xmp_is_not_given_to_its_jpeg(tmp_path):
    jpeg, alone = paint(tmp_path / "a.jpg"), paint(tmp_path / "b.jpg")
    (tmp_path / "a.CR2").touch()
    (tmp_path / "a.xmp").write_text(edits := EDITED_XMP.replace("FIELD", ""), "utf-8")
    run([jpeg, alone], xmp=True, xmp_stem=True)
    assert (tmp_path / "a.xmp").read_text("utf-8") == edits
    assert {x for x in visible(tmp_path) if ".xmp" in x} == {"a.xmp", "a.jpg.xmp", "b.xmp"}


def test_xmp_that_pulls_in_another_file_is_left_alone(tmp_path):
    paint(tmp_path / "a.png")
    (other := tmp_path / "other").write_text("private")
    header = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{other.as_uri()}">]><x:xmpmeta'
    xmp = EDITED_XMP.replace("FIELD", "").replace("<x:xmpmeta", header).replace("Picture", "&e;")
    (tmp_path / "a.xmp").write_text(xmp, "utf-8")
    assert "not XMP" in run(tmp_path / "a.png", xmp=True).failures[0].cause


@pytest.mark.parametrize("output", ["sidecar", "xmp", "out.jsonl", "out.json", "out.csv"])
def test_a_saved_edit_is_read_back_and_survives_later_runs(output, tmp_path):
    images = library(tmp_path, 4)
    keywords = {"output": tmp_path / output} if "." in output else {output: True}
    settings = JobSettings(**keywords)
    assert read_saved(images, settings) == {}
    save_edit(images[0], "Before\nany run.", settings)
    run(tmp_path, **keywords)
    save_edit(images[1], expected(images[1]), settings)
    save_edit(images[2], "", settings)
    assert counts(run(tmp_path, {"seed": 5}, redo=True, **keywords)) == (1, 3, 0)
    *by_hand, machine = read_saved(images, settings).values()
    assert by_hand == [(x, None, True) for x in ("Before any run.", expected(images[1]), "")]
    assert machine.text == expected(images[3], seed=5)
    assert machine.confidence == int(machine.text[-4:-1]) / 1000


@pytest.mark.parametrize(
    "settings",
    [
        {"sidecar": True, "extension": "JPG"},
        {"sidecar": True, "extension": ".xmp"},
        {"sidecar": True, "extension": "../x"},
        {"sidecar": True, "extension": ""},
        {"prefix": "ohwx"},
        {"output": "photo.png"},
        {"output": ""},
        {"trace": "photo.png", "overwrite": True},
        {"output": "a.jsonl", "trace": "./a.jsonl"},
        {"redo": True, "overwrite": True},
    ],
)
def test_settings_that_could_do_harm_or_nothing_are_refused(settings):
    with pytest.raises(CutlineError):
        JobSettings(**settings)
