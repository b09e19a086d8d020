"""Single tokens that speak for a word which a language model can only spell in pieces."""

from collections.abc import Mapping

from cutline.english.inflection import inflections
from cutline.models.matcher import Matcher
from cutline.phrasebook.book import lexicon_vectors
from cutline.phrasebook.lexicon import lexicon

_WANTED, _SEARCHED = 6, 300
_ENDINGS = ("ss", "s", "ing", "ed", "")


def stand_ins(word: str, matcher: Matcher, token_of: Mapping[str, int]) -> list[int]:
    """Near in meaning and alike in form, as "zebras" is to "giraffes". The nearest is first."""
    [vector] = matcher.embed_texts([f"a photo of {word}"])
    entries = lexicon().entries
    tokens = (
        token_of[form]
        for row in (lexicon_vectors(matcher) @ vector).topk(_SEARCHED).indices.tolist()
        for form in sorted(inflections(entries[row].word.split()[-1].lower(), "noun"))
        if form in token_of and _ending(form) == _ending(word)
    )
    return list(dict.fromkeys(tokens))[:_WANTED] or [token_of["thing"]]


def _ending(word: str) -> str:
    return next(ending for ending in _ENDINGS if word.endswith(ending)).replace("ss", "")
