"""The Penn Treebank conventions, as Stanford's tokenizer 3.4.1 applies them for the COCO scorer.

At each place the rule that sees furthest wins, and the earlier rule on a tie. A rule's first group
is its token; what it matches after the group is context, which counts towards its reach.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

from cutline.metrics import abbreviations

Spelling = Callable[[str], str]

_NAMES = {
    "(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-",
    "¢": "cents", "£": "#", "¤": "$", "\x80": "$", "₠": "$", "€": "$",
    "¼": "1/4", "½": "1/2", "¾": "3/4", "⅓": "1/3", "⅔": "2/3",
    "&amp;": "&", "&lt;": "<", "&gt;": ">",
}  # fmt: skip
_QUOTES = str.maketrans(
    dict.fromkeys("\x91\u2018\u201b\u2039", "`")
    | dict.fromkeys("\x92\u2019\u203a", "'")
    | dict.fromkeys("\x93“«", "``")
    | dict.fromkeys("\x94”»", "''")
)
_PARENTHESES = str.maketrans({"(": "-lrb-", ")": "-rrb-"})
# Marks that Stanford's tokenizer lets stand inside a word; it deletes other combining marks.
_MARKS = (
    r"\xad\u0237-\u024f\u02c2-\u02c5\u02d2-\u02df\u02e5-\u036f\u0370-\u037d\u0384\u0385\u03f6"
    r"\u0483-\u0487\u055a-\u055f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0615-\u061a"
    r"\u064b-\u065e\u0670\u06d6-\u06ef\u06fa-\u06ff\u070f\u0711\u0730-\u074f\u07a6-\u07b1\u07eb-\u07f3"
    r"\u0900-\u0903\u093c\u093e-\u094e\u0951-\u0955\u0962\u0963\u0981-\u0983\u09bc-\u09c4"
    r"\u09c7\u09c8\u09cb-\u09cd\u09d7\u09e2\u09e3\u0a01-\u0a03\u0a3c\u0a3e-\u0a4f\u0a81-\u0a83"
    r"\u0abc-\u0acf\u0b82\u0bbe-\u0bc2\u0bc6-\u0bc8\u0bca-\u0bcd\u0c01-\u0c03\u0c3e-\u0c56"
    r"\u0d3e-\u0d44\u0d46-\u0d48\u0e30-\u0e3a\u0e47-\u0e4e\u0eb1-\u0ebc\u0ec8-\u0ecd"
)
_SYMBOLS = (
    r"+%&~^|\\=/<>$¢-©¬®-º¿¡\xd7÷\x80\u037e\u0589\u0387\u05be\u05c0\u05c3\u05c6\u05f3\u05f4\u0600-\u0603"
    r"\u0606-\u060c\u0614\u061b\u061e\u061f\u066a\u066d\u06d4\u0700-\u070d\u07f6-\u07f8\u0964\u0965"
    r"\u0e3f\u0e4f\u1fbd\u2016\u2017\u2020-\u2023\u2030-\u2038\u203b\u203e-\u2042\u2044"
    r"\u207a-\u207f\u208a-\u208e₠₤€\u2100-\u214f\u2153-\u215e\u2190-\u2bff\u3001\u3002"
    r"\u3012\u30fb\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65\uffe0\uffe1\uffe5\uffe6"
    r"()\[\]{}.,;:?!¼-¾"
)
_GAP = r"[ \t\n\xa0\u2000-\u200a\u3000]"
_SPLIT_WORDS = "can(?=not)|gon(?=na)|wan(?=na)|got(?=ta)|lem(?=me)|gim(?=me)"
# A plain word before a space needs no contest between the rules.
_PLAIN_WORD = re.compile(rf"(?!{_SPLIT_WORDS})[a-z]+(?= )", re.IGNORECASE | re.ASCII)


def _as_typed(token: str) -> str:
    return token


def _named(token: str) -> str:
    return _NAMES.get(token.lower(), token)


def _without_soft_hyphens(token: str) -> str:
    return token.replace("\xad", "") or "-"


def _plain_quotes(token: str) -> str:
    return token.replace("&apos;", "'").translate(_QUOTES)


def _plain_parentheses(token: str) -> str:
    return token.translate(_PARENTHESES)


def _plain_ampersands(token: str) -> str:
    return re.sub("(?i)&amp;", "&", token)


def _dropped(_token: str) -> str:
    return ""


@cache
def _rules(is_ascii: bool) -> list[tuple[Callable[[str, int], re.Match[str] | None], Spelling]]:
    """Unicode's letters take long to compile, so ASCII text has a table of its own."""
    letters = "A-Za-z" if is_ascii else _unicode_letters()
    marks = "" if is_ascii else _MARKS
    letter, alnum = f"[{letters}]", rf"[{letters}\d]"
    accent_entity = "&[aeiouAEIOU](?i:acute|grave|uml);"
    word_start = f"(?:[{letters}{marks}]|{accent_entity})"
    word_rest = rf"(?:[{letters}{marks}\d]|{accent_entity})"
    word = f"{word_start}{word_rest}*(?:[.!?]{word_start}{word_rest}*)*"
    apostrophe = "(?:['\x92\u2019]|&apos;)"
    any_apostrophe = "(?:['\x92\u2019`\x91\u2018\u201b]|&apos;)"
    clitic = f"{apostrophe}(?i:[msd]|re|ve|ll)"
    negation = f"[nN]{any_apostrophe}[tT]"
    part = f"(?:[dDoOlL]{any_apostrophe}{alnum})?{alnum}+"
    compound = f"{part}(?:[-_\u058a\u2010\u2011]{part})*"
    initials = r"[A-Za-z](?:\.[A-Za-z])+"
    hyphenated = rf"[A-Za-z0-9][A-Za-z0-9.,\xad]*(?:-(?:{initials}\.|[A-Za-z0-9\xad]+))+"
    company = "[A-Z]+(?:(?:(?i:&amp;)|[+&])[A-Z]+)+"
    slashed = "[A-Za-z0-9]+(?:-[A-Za-z]+){0,2}"
    name = r"[A-Za-z][A-Za-z0-9_:.\-]*"
    attribute = f"""{name}(?: *= *(?:'[^'\n]*'|"[^"\n]*"))?"""
    tag = rf"<(?:[!?][A-Za-z\-][^>\n]*|{name}(?: +{attribute})* */?|/{name}) *>"
    address_end = r'[^ \t\n"<>|.!?(){},\-]'
    address = rf'[^ \t\n"<>|()]+{address_end}'
    mailbox = r'[^ \t\n"<>|(){}\xa0'
    eye = r"[\^x=~<>\-']"
    closing = rf"(?:{abbreviations.MAY_END_SENTENCE})\."
    comma = "[,;:\u3001]"
    table: list[tuple[str, Spelling]] = [
        (r"((?i:c\+\+|[cf]#))", _as_typed),
        (f"(?i:({_SPLIT_WORDS})(?:not|na|ta|me))", _as_typed),
        ("(?i:('t)(?:is|was))", _as_typed),
        (f"({tag})", _as_typed),
        ("((?i:&(?:MD|mdash|ndash);)|[\x96\x97\u2013\u2014\u2015])", _dropped),
        ("((?i:&(?:amp|lt|gt);))", _named),
        (r"((?i:&(?:HT|TL|UR|LR|QC|QL|QR|odq|cdq|#[0-9]+);))", _as_typed),
        (f"({word}){clitic}", _without_soft_hyphens),
        (rf"([A-Za-z\xad]*[A-MO-Za-mo-z]\xad*){negation}", _without_soft_hyphens),
        (f"({word})", _without_soft_hyphens),
        (f"({apostrophe}(?i:n{apostrophe}?|em|[2-9]0s|till?|cause))", _as_typed),
        (f"((?i:[ldj]|dunkin|somethin|ol){apostrophe})", _as_typed),
        (f"([A-HJ-XZn]{any_apostrophe}{letter}{{2,}})", _as_typed),
        (f"({letter}+[aeiouyAEIOUY]{any_apostrophe}[aeiouA-Z]{letter}*)", _as_typed),
        (f"((?i:{abbreviations.CONTRACTED}|o{any_apostrophe}o))", _as_typed),
        (f"([yY]{apostrophe}){letter}", _as_typed),
        (rf'((?i:https?)://[^ \t\n"<>|(){{}}]+{address_end})', _as_typed),
        (rf'((?i:www)\.(?:[^ \t\n"<>|.!?(){{}},]+\.)+[a-zA-Z]{{2,4}}(?:/{address})?)', _as_typed),
        (rf"""((?:[^ \t\n"`'|!(){{}},-_$]+\.)+(?i:com|net|org|edu)(?:/{address})?)""", _as_typed),
        (rf"((?:<|&lt;)?[a-zA-Z0-9]{mailbox}]*@(?:{mailbox}.]+\.)*{mailbox}.]+>?)", _as_typed),
        (f"(@[a-zA-Z_][a-zA-Z_0-9]*|#{word_start}+)", _as_typed),
        (f"({clitic}|{negation})[^A-Za-z]", _plain_quotes),
        (r"(\d{1,2}[-/]\d{1,2}[-/]\d{2,4})", _as_typed),
        (r"([-+]?(?:\d*(?:[.:,\xad\u066b\u066c]\d+)+|\d+))", _without_soft_hyphens),
        (r"([\u207a\u207b\u208a\u208b]?(?:[⁰¹²³⁴-⁹]+|[₀-₉]+))", _as_typed),
        (r"((?:\d{1,4}[- \xa0])?\d{1,4}(?:\\?/|\u2044)\d{1,4})", _as_typed),
        (f"((?i:-[LR][RCS]B-|{abbreviations.NAMES}))", _plain_ampersands),
        (rf"((?i:cap{apostrophe}n|c{apostrophe}est))", _as_typed),
        (f"({apostrophe}[0-9][0-9]){_GAP}", _as_typed),
        (rf"({slashed}(?:\\?/{slashed}){{1,2}})", _as_typed),
        (r"([A-Z]*\$)", _as_typed),
        (rf"([A-Za-z])\.{_GAP}+(?:{abbreviations.SENTENCE_STARTS}|{tag}){_GAP}", _as_typed),
        (rf"((?i:pt[ye]|co)\.){_GAP}(?i:ltd|lim)", _as_typed),
        (rf"({closing})(?s:..)?", _as_typed),
        (rf"((?:{initials}|{abbreviations.INSIDE_SENTENCE}|[A-Za-z])\.)", _as_typed),
        (rf"({initials}){_GAP}", _as_typed),
        (rf"((?i:{abbreviations.BEFORE_NUMBER})\.){_GAP}?\d", _as_typed),
        (
            rf"({word_rest}+(?:\.{word_rest}+)*\.(?i:{abbreviations.FILE_TYPES}))"
            rf"(?:{_GAP}|[.?!,])",
            _as_typed,
        ),
        (rf"({word}\.){comma}", _without_soft_hyphens),
        (
            r"((?:\([0-9]{2,3}\)[ \xa0]?|\+{0,2}(?:[0-9]{2,4}[- \xa0])?[0-9]{2,4}[- \xa0])"
            r"[0-9]{3,4}[- \xa0]?[0-9]{3,5})",
            _plain_parentheses,
        ),
        (r"((?:(?:\+\+?)?[0-9]{2,4}\.)?[0-9]{2,4}\.[0-9]{3,4}\.[0-9]{3,5})", _as_typed),
        ('("|&quot;|(?i:&nbsp;))', _dropped),
        (r"([<>]?[:;=][-o*']?[()DPdpO\\{@|\[\]])[^A-Za-z0-9]", _plain_parentheses),
        (
            rf"({eye}_{eye}|\({eye}[_.]?{eye}\)|\([\^x=~<>']-[\^x=~<>'`]\))",
            _plain_parentheses,
        ),
        ("(-{5,})", _as_typed),
        (r"(-+|\.{3,5}|(?:\.[ \xa0]){2,4}\.|[\x85…])", _dropped),
        (r"(@+|#+|_+|\*+|(?:\\\*){1,3}|[?!]+|<<|>>)", _as_typed),
        (rf"({hyphenated}\.){comma}", _without_soft_hyphens),
        (f"({hyphenated})", _without_soft_hyphens),
        (rf"({compound}\.){comma}", _as_typed),
        (f"({compound})", _as_typed),
        (rf"({company}\.){comma}", _plain_ampersands),
        (f"({company})", _plain_ampersands),
        (r"(')[A-Za-z][^ \t\n\xa0]", _dropped),
        (f"({clitic}|{negation})", _plain_quotes),
        (f"(''|[`\u2018-\u201f\x91-\x94\u2039\u203a«»]{{1,2}}|{apostrophe})", _plain_quotes),
        (f"([{_SYMBOLS}])", _named),
    ]
    return [(re.compile(pattern).match, spelling) for pattern, spelling in table]


def _unicode_letters() -> str:
    """The ranges of the letters that Java sees as one character; it deletes those beyond."""
    kinds = "".join(unicodedata.category(chr(code))[0] for code in range(0x10000))
    return "".join(f"{chr(run.start())}-{chr(run.end() - 1)}" for run in re.finditer("L+", kinds))


def treebank_tokens(text: str, following: str) -> Iterator[str]:
    """The tokens of `text`. Some rules look past its end, at `following`."""
    place, end, rules = 0, len(text), _rules(text.isascii())
    text += following
    while place < end:
        if text[place] == " ":
            place += 1
        elif plain := _PLAIN_WORD.match(text, place):
            yield plain[0]
            place = plain.end()
        else:
            reach, token, spell = place, text[place], _dropped
            for match, spelling in rules:
                if (found := match(text, place)) and found.end() > reach:
                    reach, token, spell = found.end(), found[1], spelling  # type: ignore[assignment]
            place += len(token)
            if spelled := spell(token):
                yield spelled.replace(" ", "\xa0")
