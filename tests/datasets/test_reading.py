import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.datasets import read_captions, read_records, read_sentences, texts_by_image
from cutline.errors import CutlineError

ONE, TWO, THREE = "A dog, asleep.", '"Stop" on a café sign', "A cat; a hat | 😀"
ROWS = [("a.jpg", ONE), ("a.jpg", TWO), ("b.jpg", THREE)]
EXPECTED = {"a.jpg": [ONE, TWO], "b.jpg": [THREE]}


def lines(template, head=""):
    return head + "".join(template.format(image=i, text=t) + "\n" for i, t in ROWS)


def quoted(mark):
    cells = [(image, text.replace('"', '""')) for image, text in [("Image", "Caption"), *ROWS]]
    return "".join(f'"{image}"{mark}"{text}"\n' for image, text in cells)


FORMATS = {
    "coco.json": json.dumps(
        {
            "images": [{"id": 7, "file_name": "a.jpg"}, {"id": 8, "file_name": "b.jpg"}],
            "annotations": [
                {"id": n, "image_id": 7 + n // 2, "caption": text}
                for n, (_, text) in enumerate(ROWS)
            ],
        }
    ),
    "karpathy.json": json.dumps(
        {
            "images": [
                {"filename": i, "imgid": 0, "sentences": [{"raw": t, "imgid": 0} for t in texts]}
                for i, texts in EXPECTED.items()
            ]
        }
    ),
    "mapping.json": json.dumps(EXPECTED, indent=1),
    "combined.json": json.dumps(
        [{"image_name": i, "captions": t, "prediction": "x"} for i, t in EXPECTED.items()]
    ),
    "rows.jsonl": "".join(json.dumps({"file_name": i, "text": t}) + "\n" for i, t in ROWS),
    "flickr.token.txt": lines("{image}#0\t{text}"),
    "kaggle.txt": lines("{image},{text}", "image,caption\n"),
    "kaggle30k.csv": lines("{image}| 0| {text}", "image_name| comment_number| comment\n"),
    "odd-header.tsv": lines("{image}\tx\t{text}", "pic\tauthor\tcaption\n"),
    "odd-caption-column.csv": quoted(",").replace("Caption", "Answer"),
    "token-from-a-spreadsheet.txt": quoted("\t").split("\n", 1)[1].replace(".jpg", ".jpg#1"),
    "headless.tsv": lines("{image}\t{text}"),
    "spaces.txt": lines("{image} {text}"),
    "commas.csv": quoted(","),
    "semicolons.CSV": quoted(";"),
    "titled.csv": "My captions, by hand\n\n" + quoted(",") + ",\n",
    "wide.tsv": f"image\tcaption_1\tcaption_2\na.jpg\t{ONE}\t{TWO}\nb.jpg\t{THREE}\t\n",
}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("saved", [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_every_format_gives_the_same_captions(tmp_path, name, saved):
    path = tmp_path / name
    path.write_text(FORMATS[name] + "\n", encoding=saved[0], newline=saved[1])
    assert texts_by_image(read_captions(path)) == EXPECTED
    assert read_sentences(path) == [ONE, TWO, THREE]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def test_results_and_regions_are_named_by_id(saved):
    regions = [{"id": 3, "regions": [{"region_id": 9, "image_id": 3, "phrase": "red shoe"}]}]
    results = [{"id": 1, "image_id": 3.0, "name": "my model", "caption": "red shoe"}]
    for data in (regions, results):
        records = read_captions(saved("file.json", json.dumps(data)))
        assert texts_by_image(records) == {"3": ["red shoe"]}


def test_senticap_keeps_split_and_sentiment_and_ignores_its_row_number(saved):
    name = "COCO_val2014_000000000139.jpg"
    images = [
        {"filename": name, "imgid": 5, "split": "TEST", "sentences": [{"raw": t, "sentiment": s}]}
        for t, s in [("nice", 1), ("ugly", 0)]
    ]
    records = read_captions(saved("senticap.json", json.dumps({"images": images})))
    assert [record[:5] for record in records] == [
        (name, "nice", "test", "positive", "139"),
        (name, "ugly", "test", "negative", "139"),
    ]


def test_sidecars_beside_images_leave_out_other_text_files(saved, tmp_path):
    for name in ("a.jpg", "sub/b.PNG"):
        saved(name, b"")
    for name, text in {"a.txt": "one\ntwo\n", "sub/b.PNG.txt": "three", "README.txt": "x"}.items():
        saved(name, text)
    expected = {"a.jpg": ["one", "two"], "sub/b.PNG": ["three"]}
    assert texts_by_image(read_captions(tmp_path)) == expected


def test_a_stray_quotation_mark_swallows_no_rows(saved):
    path = saved("x.tsv", 'a.jpg\t"A sign\nb.jpg\tA dog\nc.jpg\tA nail of 5"\n')
    assert [record.text for record in read_captions(path)] == ['"A sign', "A dog", 'A nail of 5"']


def test_the_guard_against_formulas_is_not_part_of_a_cell(saved):
    path = saved("x.csv", "file_name,text\n'-1.jpg,'=1 on a board\n'a.jpg,'Tis a dog\n")
    expected = {"-1.jpg": ["=1 on a board"], "'a.jpg": ["'Tis a dog"]}
    assert texts_by_image(read_captions(path)) == expected


def test_the_broken_row_of_kaggles_flickr30k(saved):
    path = saved("results.csv", "image_name| comment_number| comment\n1.jpg| 4   A dog runs .\n")
    assert read_captions(path)[0].text == "A dog runs ."


@pytest.mark.parametrize(
    "sentences",
    [
        ["1,000 people march", "A dog, a cat"],
        ["A dog", "cat.jpg shown on a screen", "A bus"],
        ["[blurred] a street", "A sign for cats.jpg on a wall"],
        ["A shop window", "picture, text, and a logo on a wall", "A dog"],
    ],
)
def test_plain_sentences_are_not_taken_for_a_table(saved, sentences):
    assert read_sentences(saved("memory.txt", "\n\n".join(sentences))) == sentences


def test_sentences_need_no_images(saved):
    assert read_sentences(saved("x.csv", 'caption\n"a, b"\nc\n')) == ["a, b", "c"]
    assert read_sentences(saved("x.json", '["a, b", "c"]')) == ["a, b", "c"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.json", '[{"image_id": 1,', "not valid JSON at line 1"),
        ("x.json", "[" * 100_000, "nested too deeply"),
        ("x.json", '{"a.jpg": "x", "a.jpg": "y"}', "stands twice"),
        ("x.json", '[{"image_id": 1, "caption": null}]', "entry 1 has null"),
        ("x.json", '[{"image_id": 1, "bbox": []}]', "no caption or text field"),
        ("x.csv", "image,split\na.jpg,test", "which column holds the captions"),
        ("x.tsv", "a.jpg\ttest\ta dog", "which column holds the captions"),
        ("x.json", "[]", "holds no captions"),
        ("x.txt", "A dog\n", "names no image"),
        ("x.csv", "image,caption\na.jpg,café".encode("cp1252"), "not UTF-8"),
        ("x.csv", "image,caption,split\na.jpg,a dog, a cat,test", "line 2 has 4 fields"),
        ("x.csv", "image,caption\n,a dog", "line 2 has a caption but names no image"),
    ],
)
def test_bad_files_are_named_with_the_cause(saved, name, content, cause):
    with pytest.raises(CutlineError, match=f"{name}: .*{cause}"):
        read_captions(saved(name, content))


@given(
    st.lists(st.text(' ab,;|"\t\n#é😀\u2028', max_size=12), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_whatever_a_csv_writer_saves_comes_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    rows = [(f"{number}.jpg", text) for number, text in enumerate(texts)]
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, delimiter=separator).writerows([("image", "caption"), *rows])
    assert [record[:2] for record in read_records(path)] == [(i, t.strip()) for i, t in rows]


def test_flickr8k_reads_alike_in_both_forms(shared):
    table = texts_by_image(read_captions(shared / "flickr8k/captions.txt"))
    tokens = texts_by_image(read_captions(shared / "flickr8k/Flickr8k_text/Flickr8k.token.txt"))
    del tokens["2258277193_586949ec62.jpg.1"]
    assert len(table) == 8091
    assert table == tokens
