"""Care with people: no guess at who they are, and never an animal's name for one."""

from itertools import pairwise

from cutline.english.phrases import NounPhrase, Sentence
from cutline.english.tagging import NOUNS, Word
from cutline.english.words import folded, word_lists
from cutline.phrasebook.lexicon import Entry, Name, lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.polishing.edits import things
from cutline.search.rules import listed

CLOSE_CALL, _CLEARLY = 0.008, 0.016  # Of cosine, between the words for the two genders.
_LEAN = 0.003  # By which SigLIP favours "man" and "boy" when the photo is halfway.
_PAIRS = (("man", "woman"), ("boy", "girl"))
_OTHER = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_OWNS = {"man": "his", "boy": "his", "woman": "her", "girl": "her"}
_ORIGINS = frozenset(word_lists("english/barred.txt")["origin"])
_NEUTRAL = dict(pair.split(" > ") for pair in word_lists("english/barred.txt")["neutral"])


def is_tactless(sentence: Sentence, sight: Sight) -> bool:
    """Whether it guesses at race, religion, health or crime, or may call a person an animal."""
    if listed("sensitive").find(sentence.text):
        return True
    named = dict(things(sentence, sight))
    people = [phrase for phrase, entry in named.items() if entry.kind == "person"]
    described = (word for each in people for word in sentence.words[each.body : each.head])
    if any(word.text.lower() in _ORIGINS for word in described):
        return True
    return any(may_be_someone(entry, sight, bool(people)) for entry in named.values())


def may_be_someone(entry: Entry, sight: Sight, beside_people: bool = False) -> bool:
    """Whether an animal's name may land on a person."""
    if entry.kind != "animal" or not sight.may_be_a_person(entry):
        return False
    # People are often beside animals. Only for apes is that no excuse.
    plainly_there = beside_people or sight.entry_presence(entry) >= 0.9
    return bool(entry.classes & {"monkey", "ape"}) or not plainly_there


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
    if lead >= (-_CLEARLY if close_call is None else close_call):
        return sentence
    if lead > -_CLEARLY or sentence.is_plural(phrase):
        return without_gender(sentence)
    other = _OTHER[said]
    word = entry.word.replace(said, other) if said in entry.word.split() else other
    return _with_owner(sentence.with_noun(phrase, Name(word)) or sentence, _OWNS[other])


def _lead(word: str, sight: Sight) -> float:
    """How much more the image is like this gender than the other, whatever the age."""
    scores = [[sight.score(lexicon().find(each, "person")) for each in pair] for pair in _PAIRS]
    masculine = sum(male - female for male, female in scores) / len(scores) - _LEAN
    return masculine if word in dict(_PAIRS) else -masculine


def without_gender(sentence: Sentence) -> Sentence:
    for phrase in reversed(sentence.phrases):
        sentence = _neutral_head(sentence, phrase)
    for first, second in pairwise(sentence.phrases):  # "A person and a person" are two people.
        twins = sentence.words[first.start : first.end] == sentence.words[second.start : second.end]
        if twins and sentence.link(second) == "and" and sentence.words[first.start].text == "a":
            both = [Word("two", "NUM"), Word(Name(sentence.head(first).text).plural, "NOUNS")]
            sentence = sentence.spliced(first.start, second.end, both)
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
