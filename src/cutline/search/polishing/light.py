"""Phrases about a whole image, each with the doubt that it is true and of use."""

from cutline.phrasebook.lexicon import lexicon
from cutline.phrasebook.sight import Sight, sigmoid
from cutline.search.polishing.assembly import doubt_of
from cutline.search.polishing.colours import colour_of
from cutline.search.polishing.judges import Hearing

DAYLIGHT = 0.012  # The contrast of day with night, above which it is day.
_OBVIOUS, _PALETTE, _EMPTY = 2.6, 3.6, 5.0  # The doubt of what is true, and tells ever less.


def time_and_weather(hearing: Hearing) -> dict[str, float]:
    """The chances are logistic regressions', on a model's marking of 350 photos."""
    sight, brightness = hearing.sight, hearing.sight.looks.brightness
    if sight.outdoors < 0.5:
        phrases = {"indoors": _OBVIOUS} if sight.outdoors < -0.5 else {}
        dim = {"in dim light": 0.8, "in a dimly lit setting": 1.5}
        return phrases | (dim if _is_dim(sight) else {})
    if (day := sight.contrasts["day"]) < DAYLIGHT:
        dark = day < 0 and brightness < 0.35
        return {"at night": 0.4, "in the dark": 0.9} if dark else {"outdoors": _OBVIOUS}
    phrases = {"outdoors": _OBVIOUS, "in daylight": 1.4, "during the day": 1.3}
    phrases["in the daytime"] = 1.5
    if sight.looks.is_colourless:
        return phrases
    sky = lexicon().find("sky", "place")
    colour, chance = colour_of(sky, sight)
    chance *= sight.entry_presence(sky)
    blue, sun = chance * (1 if colour == "blue" else -1), sight.contrasts["sunny"]
    sunny, cloudy = sigmoid(80 * sun + 2 * blue - 0.9), sigmoid(-87 * sun - 1.3 * blue)
    weather = f"on a {'sunny' if sunny > cloudy else 'cloudy'} day"
    phrases[weather] = doubt_of(max(sunny, cloudy))
    phrases["in the sun"] = doubt_of(sunny) + 0.3
    if colour in ("blue", "gray") and chance > 0.6:
        above = f"under a {colour} sky"
        phrases[above] = doubt_of(chance)
        if (sunny > cloudy) == (colour == "blue"):
            phrases[f"{above} {weather}"] = phrases[above] + phrases[weather] + 0.8
    return phrases


def _is_dim(sight: Sight) -> bool:
    return sight.looks.brightness < 0.25


def close_up_chance(sight: Sight) -> float:
    return sigmoid(160 * sight.contrasts["close"] - 0.8)


def frames(hearing: Hearing) -> dict[str, float]:
    phrases = {"a close up of": doubt_of(close_up_chance(hearing.sight)), "a view of": _EMPTY}
    if hearing.sight.looks.is_colourless:
        phrases["a black and white photo of"] = 0.05
    return phrases


def backdrops(hearing: Hearing) -> dict[str, float]:
    colour, share = next(iter(hearing.sight.looks.surround().items()))
    is_sky = colour in ("blue", "gray", "white") and hearing.sight.outdoors > 0.5
    if share < 0.7 or is_sky or hearing.sight.looks.is_colourless or _is_dim(hearing.sight):
        return {}
    colour = "dark" if colour == "black" else colour
    return {f"against a {'mostly ' * (share < 0.9)}{colour} background": 0.7}


def shades(hearing: Hearing, peopled: bool) -> dict[str, float]:
    """The colours that fill most of the frame."""
    (first, most), (second, next_most), (third, least) = list(
        hearing.sight.looks.palette().items()
    )[:3]
    lists = [first] * (most > 0.55 and first not in ("black", "white")) + [
        f"{first} and {second}"
    ] * (next_most > 0.12)
    lists += [f"{first}, {second} and {third}"] * (least > 0.08)
    if hearing.sight.looks.is_colourless:
        lists = ["gray", "black and gray"]
    forms = ("in shades of {}", "mostly in shades of {}")
    if peopled:  # "In shades of brown" could be read as being about their skin.
        forms = ("in a {} setting", "in a mostly {} setting")
    # Always true, but any likely thing in the image says more.
    doubt = _EMPTY if hearing.sight.looks.is_colourless else _PALETTE
    phrases = {form.format(each): doubt for each in lists for form in forms}
    dark = ("in a dark setting", "in a mostly dark setting") * (first == "black")
    return dict.fromkeys(dark, _PALETTE) | phrases
