"""The default method: draft from the phrasebook, then polish word by word."""

from collections.abc import Sequence

from cutline.english.phrases import Sentence
from cutline.methods.base import MatcherMethod, Photo
from cutline.options import Options
from cutline.phrasebook.sight import Sight
from cutline.results import Caption
from cutline.search.batching import Search, run_together
from cutline.search.polishing.drafting import ranked_drafts
from cutline.search.polishing.judges import Hearing, Judges
from cutline.search.polishing.people import is_tactless, with_gender_checked
from cutline.search.polishing.sharpening import sharpened
from cutline.search.polishing.subjects import with_the_lead


class Polish(MatcherMethod):
    def __init__(self, options: Options):
        super().__init__(options)
        self.judges = Judges(options)

    def __call__(self, photos: Sequence[Photo]) -> list[list[Caption]]:
        return run_together([self.search(sight) for sight in self.sights(photos)])

    def search(self, sight: Sight) -> Search[list[Caption]]:
        hearing = Hearing(self.judges, sight)

        def allowed(sentence: Sentence) -> bool:
            return not is_tactless(sentence, sight)

        drafts = ranked_drafts(sight)
        draft = next((each for each in drafts if allowed(each.sentence)), drafts[0])
        sentence = with_gender_checked(draft.sentence, sight)
        if self.options.effort == "normal":
            sentence = yield from sharpened(sentence, hearing, allowed)
            sentence = yield from with_the_lead(sentence, hearing, allowed)
        cosine = hearing.known.get(sentence, draft.cosine)
        texts = [sentence.text, *(each.sentence.text for each in drafts[1 : self.options.n])]
        return [
            Caption(text, sight.confidence(text, cosine), trace=tuple(hearing.steps))
            for text in texts
        ]


def build(options: Options) -> Polish:
    return Polish(options)
