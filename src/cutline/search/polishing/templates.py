"""Filling a template with whole phrases: its opening, then a caption, then its closing."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from cutline.english.phrases import Sentence, is_countable, parsed, phrase_words
from cutline.english.tagging import Word
from cutline.english.vocabulary import word_classes, word_set
from cutline.options.controls import LONGEST
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits
from cutline.search.polishing.details import adjectives_for, place_of
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.lengths import at_length

Words = tuple[Word, ...]
_BLANKS = ("_", "...")
_POSITIONS = ("nearby", "background", "foreground", "left", "right")
_ARTICLES = ("a", "an", "the")
_BODIES, _CLOSINGS = 24, 4


def fixed_content(slots: Sequence[str]) -> list[str]:
    """The template's own nouns, adjectives and verbs, which its middle must work in."""
    middle = slots[len(_opening(slots)) : len(slots) - len(_closing(slots))]
    function = {"DET", "ADP", "CCONJ", "AUX", "PRON"}
    return [word for word in middle if word not in _BLANKS and not word_classes(word) & function]


def filled(sentences: Sequence[Sentence], hearing: Hearing) -> dict[Sentence, float]:
    """Captions that fit the template and the other rules, with the merit of each."""
    slots, rules = hearing.options.template_slots, hearing.rules
    opening, closing = _opening(slots), _closing(slots)
    least = len(slots) - slots.count("...")
    low, high = hearing.options.word_range or (least, LONGEST if "..." in slots else least)
    leads = {" ".join(opening): 0.0}
    if not opening and slots[0].lower() == "a":
        leads["a photo of"] = 0.15  # For a subject that cannot follow "a".
    merits: dict[Sentence, float] = {}
    # The closing is the caption's own last phrase, or else is added to it.
    for (text, framing), added in product(leads.items(), {0, len(closing) - closing.count("...")}):
        if framing and merits:
            break
        lead = parsed(f"{text} it").words[:-1]
        room = len(text.split()) + added
        # One word short is allowed for, since a variation may supply it.
        bodies = at_length(sentences, low - room, high - room, hearing)
        bodies |= at_length(sentences, low - room - 1, low - room - 1, hearing) if low < 14 else {}
        if added and low >= 14:  # A long caption lists things "nearby": the closing says where.
            longer = at_length(sentences, low - room + 1, high - room + 1, hearing)
            bodies |= {
                Sentence(each.words[:-1]): value
                for each, value in longer.items()
                if each.words[-1].text == "nearby"
            }
        for body in sorted(bodies, key=bodies.__getitem__, reverse=True)[:_BODIES]:
            if lead and not _can_follow(lead, body):
                continue
            worth = bodies[body] - framing - 0.04 * max(0, 8 - body.length - added)
            for varied, change in _variations(body, slots, hearing):
                endings = _closed(varied, closing, hearing.sight) if added else _with_the(varied)
                for whole, cost in endings:
                    result = Sentence(lead + whole.words)
                    if low <= result.length <= high and rules.allows(result.text):
                        merits.setdefault(result, worth - change - cost)
    return merits


def _variations(
    body: Sentence, slots: Sequence[str], hearing: Hearing
) -> Iterator[tuple[Sentence, float]]:
    """The caption, and the same with "is" before its verb or an adjective before its subject."""
    yield body, 0
    if not (subject := body.subject):
        return
    verb = "are" if body.is_plural(subject) else "is"
    if verb in slots[len(_opening(slots)) :] and body.at(subject.end).tag in (
        "VERBING",
        "VERBED",
        "ADP",
    ):
        body = body.spliced(subject.end, subject.end, [Word(verb, "AUX")])
        yield body, 0
    if subject.body == subject.head and "_" in slots[:3]:
        offers = adjectives_for(body.head(subject), hearing)
        if best := min(offers, key=offers.__getitem__, default=None):
            yield edits.described(body, subject, best), 0.02 + offers[best]


def _opening(slots: Sequence[str]) -> Sequence[str]:
    """Fixed words that a whole caption can follow, such as "A photo of" and "There is"."""
    fixed = next((at for at, slot in enumerate(slots) if slot in _BLANKS), 0)
    for end in range(fixed, 1, -1):
        classes = word_classes(slots[end - 1])
        presents = "AUX" in classes and slots[0].lower() in ("there", "this", "here", "it")
        if presents or "ADP" in classes or slots[end - 1] in ("shows", "showing"):
            return slots[:end]
    return ()


def _closing(slots: Sequence[str]) -> Sequence[str]:
    """The last phrase that begins with a fixed preposition, such as "on the _"."""
    gaps = [at for at, slot in enumerate(slots[:-1]) if slot == "..."]
    after = max(len(_opening(slots)), gaps[-1] if gaps else 0)
    starts = (at for at in range(after + 1, len(slots) - 1) if "ADP" in word_classes(slots[at]))
    return slots[next(starts, len(slots)) :]


def _can_follow(lead: Words, body: Sentence) -> bool:
    if not body.can_be_framed:
        return False
    plural = body.is_plural(body.phrases[0])
    return lead[-1].text != ("is" if plural else "are")


def _with_the(sentence: Sentence) -> Iterator[tuple[Sentence, float]]:
    """The sentence, and the same with "the" for one of its articles."""
    yield sentence, 0
    for at, word in enumerate(sentence.words):
        if word.text in ("a", "an"):
            yield sentence.spliced(at, at + 1, [Word("the", "DET")]), 0.06


def _closed(
    body: Sentence, closing: Sequence[str], sight: Sight
) -> Iterator[tuple[Sentence, float]]:
    blanks = [at for at, slot in enumerate(closing) if slot in _BLANKS]
    if blanks and (
        body.has("shades", "setting") or body.words[-1].text in {*word_set("light"), *_POSITIONS}
    ):
        return
    named = tuple(entry for _, entry in edits.things(body, sight))
    for words, cost in _fillings(tuple(closing), named, sight):
        text = list(closing)
        for at, word in zip(blanks, words, strict=True):
            text[at] = word
        ending = phrase_words(" ".join(filter(None, text)))
        nouns = {word.text for word in ending if word.tag in ("NOUN", "NOUNS")}
        if nouns.isdisjoint(body.content):
            yield body.extended(*ending), cost + 0.03 + 0.05 * body.has(closing[0])


@lru_cache(maxsize=64)
def _fillings(
    closing: tuple[str, ...], named: tuple[Entry, ...], sight: Sight
) -> list[tuple[list[str], float]]:
    """Words for the closing's blanks, which are taken to be one noun phrase, and their cost."""
    blanks = [at for at, slot in enumerate(closing) if slot in _BLANKS]
    if not blanks:
        return [([], 0)]
    link, article = closing[0].lower(), closing[blanks[0] - 1].lower()
    nouns: dict[str, tuple[list[str], float]] = {}
    if named and article == "the" and len(blanks) == 1:
        *words, side = place_of(named[-1], sight).split()
        nouns = {side: ([], 0.08)} if words[:1] == [link] else {}
        if vague := {"in": "picture", "on": "side"}.get(link):
            nouns[vague] = ([], 0.25)
    for entry in sight.common_things[:30]:
        if " " in entry.word or entry.kind == "person" or edits.is_vague(entry):
            continue
        if any(entry.is_related(each) or sight.resembles(entry, each) for each in named):
            continue
        usual = sight.book.usage.takes(link, entry.word)
        # Anything can be beside anything, but only a setting can be around or under it.
        holds = link not in ("in", "on", "at") or entry.kind in ("place", "structure", "furniture")
        if holds and usual > 0.1 and (article not in ("a", "an") or is_countable(entry.word)):
            lead = [] if article in _ARTICLES else ["a" if is_countable(entry.word) else "the"]
            modifiers = [*lead, edits.colour_of(entry, sight).word][: len(blanks) - 1]
            if len(modifiers) == len(blanks) - 1 and (modifiers or not lead or lead == ["the"]):
                nouns[entry.word] = (
                    modifiers,
                    0.4 * (1 - sight.entry_presence(entry)) + 0.1 * (1 - usual),
                )
    offers = [([*modifiers, noun], cost) for noun, (modifiers, cost) in nouns.items()]
    return sorted(offers, key=lambda offer: offer[1])[:_CLOSINGS]
