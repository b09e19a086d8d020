"""Care with people: no guess at who they are, and never an animal's name for one."""

from cutline.english.phrases import NounPhrase, Sentence
from cutline.english.tagging import NOUNS, Word
from cutline.english.words import folded, word_lists
from cutline.phrasebook.lexicon import Name, lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.polishing.edits import may_be_a_person, things
from cutline.search.rules import listed

CLOSE_CALL = 0.004  # Of cosine, between the words for the two genders.
_PAIRS = (("man", "woman"), ("boy", "girl"))
_OTHER = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_OWNS = {"man": "his", "boy": "his", "woman": "her", "girl": "her"}
_ORIGINS = frozenset(word_lists("english/barred.txt")["origin"])
_NEUTRAL = dict(pair.split(" > ") for pair in word_lists("english/barred.txt")["neutral"])


def is_tactless(sentence: Sentence, sight: Sight) -> bool:
    """Whether it guesses at race, religion, health or crime, or may call a person an animal."""
    if listed("sensitive").find(sentence.text):
        return True
    people, animals = [], []
    for phrase, entry in things(sentence, sight):
        if entry.kind == "person":
            people.append(entry)
            if any(
                word.text.lower() in _ORIGINS for word in sentence.words[phrase.body : phrase.head]
            ):
                return True
        elif entry.kind == "animal":
            animals.append(entry)
    return any(may_be_a_person(animal, sight, bool(people)) for animal in animals)


def with_gender_checked(
    sentence: Sentence, sight: Sight, close_call: float | None = CLOSE_CALL
) -> Sentence:
    """The other gender where the image says so, and "person" where it is a close call."""
    people = [phrase for phrase, entry in things(sentence, sight) if entry.kind == "person"]
    if len(people) != 1:  # With two people, the image may well hold both genders.
        return sentence
    [phrase] = people
    entry = sight.sense(sentence.words[phrase.head])
    said = next((word for word in _OTHER if entry and word in entry.classes), None)
    if entry is None or said is None:
        return sentence
    lead = _lead(said, sight)
    if lead >= (-CLOSE_CALL if close_call is None else close_call):
        return sentence
    if lead > -CLOSE_CALL or sentence.is_plural(phrase):
        return without_gender(sentence)
    other = _OTHER[said]
    word = entry.word.replace(said, other) if said in entry.word.split() else other
    return _with_owner(sentence.with_noun(phrase, Name(word)) or sentence, _OWNS[other])


def _lead(word: str, sight: Sight) -> float:
    """How much more the image is like this gender than the other, whatever the age."""
    side = next(pair.index(word) for pair in _PAIRS if word in pair)
    scores = [[sight.score(lexicon().find(each, "person")) for each in pair] for pair in _PAIRS]
    return sum(pair[side] - pair[1 - side] for pair in scores) / len(scores)


def without_gender(sentence: Sentence) -> Sentence:
    for phrase in reversed(sentence.phrases):
        sentence = _neutral_head(sentence, phrase)
    words = sentence.words
    for at in range(len(words) - 4):  # "A person and a person" are two people.
        if (
            words[at : at + 2] == words[at + 3 : at + 5]
            and words[at + 2].text == "and"
            and words[at].text == "a"
            and words[at + 1].tag == "NOUN"
        ):
            both = [Word("two", "NUM"), Word(Name(words[at + 1].text).plural, "NOUNS")]
            sentence = sentence.spliced(at, at + 5, both)
            break
    return _with_owner(sentence, "their")


def _neutral_head(sentence: Sentence, phrase: NounPhrase) -> Sentence:
    head = sentence.words[phrase.head]
    if head.tag not in NOUNS or not listed("gendered").find(head.text):
        return sentence
    senses = lexicon().senses.get(head.text.lower())
    if senses and senses[0][0].kind != "person":
        return sentence
    word = senses[0][1].word if senses else head.text.removesuffix("s")
    *kept, last = folded(word)
    neutral = _NEUTRAL.get(" ".join((*kept, last))) or " ".join(
        (*kept, _NEUTRAL.get(last, "person"))
    )
    return sentence.with_noun(phrase, Name(neutral)) or sentence


def _with_owner(sentence: Sentence, owner: str) -> Sentence:
    objects = {"his": "him", "her": "her", "their": "them"}[owner]
    reflexive = {"his": "himself", "her": "herself", "their": "themselves"}[owner]
    changes = {("his", "POSSESSIVE"): owner, ("her", "POSSESSIVE"): owner}
    changes |= {("him", "PRON"): objects, ("her", "PRON"): objects}
    changes |= {("himself", "PRON"): reflexive, ("herself", "PRON"): reflexive}
    return Sentence(
        tuple(word._replace(text=changes.get(word, word.text)) for word in sentence.words)
    )
