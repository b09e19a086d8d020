"""The words that Penn Treebank tokenisation treats specially, as regular expressions."""


def _any_case(words: str) -> str:
    return f"(?i:{'|'.join(sorted(words.split(), key=len, reverse=True))})"


def _capitalised(words: str) -> str:
    return "|".join(f"{word[0]}(?i:{word[1:]})" for word in words.split())


# These keep their full stop. Those that are also common words need the capital: "Wash.", "wash."
MAY_END_SENTENCE = "|".join(
    [
        _any_case(
            r"""jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thurs fri
            ala ariz calif colo conn ct dak fla ga ind kan kans ky md mich minn mo mont neb nev
            okla penn tenn va vt wis wisc wyo inc co cos corp ltd plc rt bancorp bhd assn univ
            intl sys tel est ext sq jr sr bros ed\.d ph\.d blvd rd esq etc al seq bldg"""
        ),
        _capitalised("Az Ark Del Ill La Mass Miss Ore Pa Tex Wash"),
        "(?i:pp?t)[ye][sS]?",
    ]
)
INSIDE_SENTENCE = "|".join(
    [
        _any_case(
            r"""mr mrs ms dr drs prof profs sen sens rep reps atty attys lt col gen messrs gov govs
            adm rev maj sgt cpl pvt capt st ste ave pres lieut hon brig cmdr comdr pfc spc supt
            supts det mt ft adj adv asst assoc ens insp mlle mme msgr sfc vs alex wm jos cie
            a\.k\.a cf treas ph invt elec natl dept"""
        ),
        "[Mm][ft][Gg]",
    ]
)
BEFORE_NUMBER = _any_case("ca fig figs prop no nos art bldg pp op")

# Before one of these, a single letter's full stop ends the sentence: "plan B. The ..."
SENTENCE_STARTS = _capitalised(
    r"""A About According Additionally After An As At But Earlier He Her Here However If In It Last
    Many More Mr\. Ms\. Now Once One Other Our She Since So Some Such That The Their Then There
    These They This We What When While Yet You"""
)
CONTRACTED = r"cont'd\.?|nor'easter|c'mon|e'er|s'mores|ev'ry|li'l|nat'l"
NAMES = r"c\.d\.s|pro-|anti-|s&(?:amp;)?(?:p-500|ls)"
FILE_TYPES = _any_case(
    """bat bmp c cgi class cpp dll doc docx exe gif gz h htm html jar java jpeg jpg mov mp3 pdf php
    pl png ppt ps py sql tar txt wav x xml zip"""
)
