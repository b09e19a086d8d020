"""The opinions that `polish` asks for, and one image's case before them."""

import random
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

from PIL import Image

from cutline.english.phrases import Sentence
from cutline.models.detector import Detection
from cutline.models.library import classifier_for, detector_for, masked_lm_for, matcher_for
from cutline.options import Options
from cutline.phrasebook.corpus import plain
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.results import Step
from cutline.search.batching import Search, ask
from cutline.search.polishing.boxes import Boxed, boxed_things, corrected
from cutline.search.polishing.people import is_tactless
from cutline.search.rules import Rules


class Judges:
    """Shared by all images, so that their questions are batched. Each loads when first asked."""

    def __init__(self, options: Options, rules: Rules):
        self.options = options
        self.rules = rules
        self.rules_without_bans = Rules(replace(options, ban=())) if options.ban else rules
        self.embed = matcher_for(options).embed_texts
        self._fits: dict[tuple[str, str, str], float] = {}

    def fit(self, gaps: Sequence[tuple[str, str, str]]) -> list[float]:
        return masked_lm_for(self.options).fit(gaps)

    def lasting_fit(self, gaps: Sequence[tuple[str, str, str]]) -> list[float]:
        """The same, for questions that every image asks."""
        if new := [gap for gap in dict.fromkeys(gaps) if gap not in self._fits]:
            self._fits.update(zip(new, self.fit(new), strict=True))
        return [self._fits[gap] for gap in gaps]

    def detect(self, images: Sequence[Image.Image]) -> list[list[Detection]]:
        return detector_for(self.options).detect(images)

    def positivity(self, texts: Sequence[str]) -> list[float]:
        return classifier_for(self.options).polarity(texts)[:, 0].tolist()


class Hearing:
    """When it is not `careful`, no sentence is embedded, and what is already known decides."""

    def __init__(self, judges: Judges, sight: Sight, seed: int):
        self.judges, self.sight = judges, sight
        self.options, self.rules = judges.options, judges.rules
        self.careful = self.options.effort == "normal"
        self.steps: list[Step] = []
        self.known = dict(sight.neighbours)
        self.subject: Entry | None = None  # Of the caption, before the controls reword it.
        self.boxes: dict[Entry, Boxed] = {}
        self._seed = seed

    def look_closer(self, image: Image.Image) -> Search[None]:
        """Ask the detector, whose opinion then counts in the chance of each thing it knows."""
        [found] = yield from ask(self.judges.detect, [image])
        self.boxes = boxed_things(found)
        self.sight = corrected(self.sight, self.boxes, detector_for(self.options).labels)

    def without_bans(self) -> "Hearing":
        """For finding out what is true, before the user's bans decide how it is said."""
        free = copy(self)
        free.rules = self.judges.rules_without_bans
        return free

    def allows(self, sentence: Sentence) -> bool:
        """Whether a sentence may be said of this image at all."""
        if "black and white photo" in sentence.text and not self.sight.looks.is_colourless:
            return False
        return not self.rules.bars(sentence.text) and not is_tactless(sentence, self.sight)

    def chance(self, word: str) -> float:
        """A number from 0 to 1 that depends on the word, the seed and the image alone."""
        return random.Random(f"{self._seed} {word}").random()

    def cosines(self, sentences: Sequence[Sentence]) -> Search[list[float]]:
        new = [each for each in dict.fromkeys(sentences) if each not in self.known]
        vectors = yield from ask(self.judges.embed, [plain(each.text) for each in new])
        for sentence, vector in zip(new, vectors, strict=True):
            self.known[sentence] = float(vector @ self.sight.vector)
        return [self.known[each] for each in sentences]

    def fits(self, places: Sequence[tuple[Sentence, int]]) -> Search[list[float]]:
        """How likely the language model finds the word at each position."""
        return (yield from ask(self.judges.fit, [each.gap(at) for each, at in places]))

    def choose(
        self, merits: Mapping[Sentence, float], weight: float, heard: int = 3
    ) -> Search[Sentence]:
        """Of the `heard` with most merit, the best once its cosine, times `weight`, is added."""
        best = sorted(merits, key=merits.__getitem__, reverse=True)[: heard if self.careful else 1]
        if len(best) == 1:
            self.note(best[0], None, True, merit=merits[best[0]])
            return best[0]
        cosines = dict(zip(best, (yield from self.cosines(best)), strict=True))
        winner = max(best, key=lambda each: merits[each] + weight * cosines[each])
        for each in sorted(best, key=lambda each: each is winner):
            self.note(each, None, each is winner, merit=merits[each], image=cosines[each])
        return winner

    def conclude(self, sentence: Sentence) -> None:
        """End the record on the caption itself."""
        if not (
            self.steps and self.steps[-1].accepted and self.steps[-1].sentence == sentence.text
        ):
            self.note(sentence, None, True)

    def note(self, sentence: Sentence, slot: int | None, accepted: bool, **scores: float) -> None:
        if self.options.traced and not self.judges.rules.bars(sentence.text):
            self.steps.append(Step(sentence.text, slot, scores, accepted))
