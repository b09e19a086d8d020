import pytest

import cutline
from cutline.models.library import matcher_for
from cutline.options import Options
from cutline.phrasebook.book import book_for

CAPTIONS = [
    "a striped cat staring into the lens",
    "a cup of espresso on a red saucer",
    "a rocket waiting on its pad",
]


@pytest.fixture
def memory(tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "mine.txt"
    path.write_text("\n".join(CAPTIONS))
    return path


def embedded_by(action):
    matcher = matcher_for(Options())
    before = matcher.sentences_embedded
    action(matcher)
    return matcher.sentences_embedded - before


def test_drafts_come_from_the_memory(memory, photos):
    cat, coffee = cutline.Captioner(memory=memory).caption_many(photos[:2])
    assert "staring into the lens" in cat.text
    assert "saucer" in coffee.text


def test_a_memory_is_embedded_once_and_then_only_its_new_lines(memory):
    def load(matcher):
        book_for(matcher, str(memory))

    assert embedded_by(load) == 3
    memory.write_bytes(b"\xef\xbb\xbf" + "\r\n\r\n".join(CAPTIONS).encode())
    assert embedded_by(load) == 0
    memory.write_text("\n".join([*CAPTIONS, "a dog in the snow"]))
    assert embedded_by(load) == 1


def test_a_damaged_cache_is_rebuilt(memory):
    book_for(matcher_for(Options()), str(memory))
    [cached] = (memory.parent / "cache").rglob("*.safetensors")
    cached.write_bytes(cached.read_bytes()[:100])
    memory.write_text("\n".join(CAPTIONS) + "\n")
    assert embedded_by(lambda matcher: book_for(matcher, str(memory))) == 3


def test_a_memory_does_not_bring_in_insults_or_guesses(memory, photos):
    memory.write_text(
        "an ugly cat looking at the camera\na stupid homeless woman in a space suit\n"
    )
    for result in cutline.Captioner(memory=memory).caption_many([photos[0], photos[3]]):
        assert not {"ugly", "stupid", "homeless"} & set(str(result).lower().split())


def test_an_empty_memory_is_named(memory, photo):
    memory.write_text("\n\n")
    with pytest.raises(cutline.CutlineError, match=r"mine\.txt"):
        cutline.caption(photo, memory=memory)
