"""The two opinions that `polish` asks for: the matcher's and the language model's."""

from collections.abc import Sequence

from cutline.english.phrases import Sentence
from cutline.models.library import masked_lm_for, matcher_for
from cutline.options import Options
from cutline.phrasebook.book import plain
from cutline.phrasebook.sight import Sight
from cutline.results import Step
from cutline.search.batching import Search, ask

Gap = tuple[str, str, str]


class Judges:
    """Shared by all images, so that their questions are batched."""

    def __init__(self, options: Options):
        self.options = options
        self.embed = matcher_for(options).embed_texts

    def fit(self, gaps: Sequence[Gap]) -> list[float]:
        return masked_lm_for(self.options).fit(gaps)


class Hearing:
    """One image before the judges, with a record of the steps taken."""

    def __init__(self, judges: Judges, sight: Sight):
        self.judges, self.sight = judges, sight
        self.steps: list[Step] = []
        self.known = dict(sight.neighbours)

    def cosines(self, sentences: Sequence[Sentence]) -> Search[list[float]]:
        new = [each for each in dict.fromkeys(sentences) if each not in self.known]
        vectors = yield from ask(self.judges.embed, [plain(each.text) for each in new])
        self.known.update(
            (each, float(vector @ self.sight.vector))
            for each, vector in zip(new, vectors, strict=True)
        )
        return [self.known[each] for each in sentences]

    def fits(self, places: Sequence[tuple[Sentence, int]]) -> Search[list[float]]:
        """How likely the language model finds the word at each position."""
        return (yield from ask(self.judges.fit, [each.gap(at) for each, at in places]))

    def note(self, sentence: Sentence, slot: int | None, accepted: bool, **scores: float) -> None:
        if self.judges.options.traced:
            self.steps.append(Step(sentence.text, slot, scores, accepted))
