"""Correcting a user's caption: change what the image contradicts, and nothing else."""

from collections.abc import Iterator

from cutline.english.phrases import NounPhrase, Sentence
from cutline.english.tagging import Word
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.people import with_gender_checked
from cutline.search.polishing.sharpening import Proposal, best_change

_DOUBTED = 0.4  # The chance of being there below which a thing is questioned.
_MARGIN, _CUT_MARGIN, _COLOUR_MARGIN = 0.012, 0.02, 0.022
_TRIED, _ROUNDS = 8, 3
# The matcher overlooks settings and parts, so their absence takes more proof.
_OVERLOOKED = ("place", "part", "structure", "clothing", "picture")
_KIN = ({"animal"}, {"food", "drink"}, {"object", "furniture"}, {"place", "structure"})


def repaired(sentence: Sentence, hearing: Hearing) -> Search[Sentence]:
    hearing.careful = True  # Nobody's words are changed on a guess.
    regendered = with_gender_checked(sentence, hearing.sight, close_call=None)
    gender = [Proposal(regendered, _COLOUR_MARGIN, 1)] if regendered != sentence else []
    for _ in range(_ROUNDS):
        offered = [*gender, *_corrections(sentence, hearing.sight)]
        allowed = (each for each in offered if not hearing.rules.bars(each.sentence.text))
        tried = sorted(allowed, key=lambda each: -each.promise)[:_TRIED]
        winner, _ = yield from best_change(sentence, tried, hearing)
        if winner is None:
            break
        sentence, gender = winner.sentence, []
    return sentence


def _corrections(sentence: Sentence, sight: Sight) -> Iterator[Proposal]:
    for phrase, old in edits.things(sentence, sight):
        chance = max(sight.entry_presence(each) for each in (old, sight.best(old)))
        if chance < _DOUBTED:
            extra = 0.012 * (old.kind in _OVERLOOKED) + 0.03 * chance
            for rank, (new, result) in enumerate(_replacements(sentence, phrase, old, sight)):
                margin = _MARGIN + extra + 0.006 * (new.kind != old.kind)
                yield Proposal(result, margin, 1 - chance - 0.1 * rank)
            without = [
                cut for cut in edits.cuts(sentence) if sentence.words[phrase.head] not in cut.words
            ]
            if without:
                yield Proposal(
                    max(without, key=lambda cut: cut.length), _CUT_MARGIN + extra, 0.8 - chance
                )
        for at in range(phrase.body, phrase.head):
            said = lexicon().qualities.get(sentence.words[at].text)
            if said and said.kind == "color" and sight.entry_presence(said) < 0.7:
                seen = edits.colour_of(old, sight)
                if seen.word not in sentence.text and not seen.is_related(said):
                    yield Proposal(
                        sentence.spliced(at, at + 1, [Word(seen.word, "ADJ")]), _COLOUR_MARGIN, 0.6
                    )


def _replacements(
    sentence: Sentence, phrase: NounPhrase, old: Entry, sight: Sight
) -> list[tuple[Entry, Sentence]]:
    """Things that are there and that the caption lacks, those of the doubted one's type first."""
    kin = next((kinds for kinds in _KIN if old.kind in kinds), {old.kind})

    def suitability(entry: Entry) -> float:
        return (
            sight.entry_presence(entry)
            + 0.3 * (entry.kind in kin)
            + 0.02 * sight.salience[entry.row]
        )

    found: list[tuple[Entry, Sentence]] = []
    for new in sorted(sight.common_things[:24], key=suitability, reverse=True):
        if new.is_related(old) or any(new.is_related(other) for other, _ in found):
            continue
        if (
            sight.entry_presence(new) < 0.4
            or (old.kind, new.kind) == ("person", "animal")
            and edits.may_be_a_person(new, sight)
        ):
            continue
        if result := edits.renamed(sentence, phrase, new, sight):
            found.append((new, result))
    return found[:4]
