"""Phrases about a whole image, each with the doubt that it is true and of use."""

from cutline.models.regions import REGIONS_A_SIDE
from cutline.phrasebook.lexicon import lexicon
from cutline.search.polishing.judges import Hearing


def time_and_weather(hearing: Hearing) -> dict[str, float]:
    sight = hearing.sight
    if sight.outdoors < 0.5:
        phrases = {"indoors": 0.7} if sight.outdoors < -0.5 else {}
        return phrases | ({"in dim light": 0.4} if hearing.looks.brightness < 0.25 else {})
    if (day := sight.contrast("day")) < 0:
        return {"at night": 0.4, "in the dark": 0.7} if day < -0.02 else {"outdoors": 0.5}
    sunny = sight.contrast("sunny")
    weather = f"on a {'sunny' if sunny > 0 else 'cloudy'} day"
    phrases = {
        "outdoors": 0.5,
        "in daylight": 0.5,
        "during the day": 0.25,
        "in the daytime": 0.45,
        weather: 0.3 + (abs(sunny) < 0.025),
    }
    colour, share = next(iter(hearing.looks.palette(top=0.15).items()))
    sky = lexicon().find("sky", "place")
    high_up = any(region < 2 * REGIONS_A_SIDE for region in sight.regions(sky))
    if share > 0.6 and colour in ("blue", "gray") and high_up and sight.entry_presence(sky) > 0.3:
        phrases |= {f"under a {colour} sky": 0.15, f"during the day under a {colour} sky": 0.4}
    return phrases


def frames(hearing: Hearing) -> dict[str, float]:
    phrases = {"a close up of": 0.3} if hearing.sight.contrast("close") > 0.025 else {}
    if hearing.looks.is_colourless:
        phrases["a black and white photo of"] = 0.05
    return phrases | {"a view of": 1.6}


def backdrops(hearing: Hearing) -> dict[str, float]:
    colour, share = next(iter(hearing.looks.surround().items()))
    is_sky = colour in ("blue", "gray", "white") and hearing.sight.outdoors > 0.5
    if share < 0.7 or is_sky or hearing.looks.is_colourless:
        return {}
    colour = "dark" if colour == "black" else colour
    return {f"against a {'mostly ' * (share < 0.9)}{colour} background": 0.7}


def shades(hearing: Hearing, peopled: bool) -> dict[str, float]:
    """The colours that fill most of the frame."""
    (first, most), (second, next_most), (third, least) = list(hearing.looks.palette().items())[:3]
    lists = [first] * (most > 0.55 and first not in ("black", "white")) + [
        f"{first} and {second}"
    ] * (next_most > 0.12)
    lists += [f"{first}, {second} and {third}"] * (least > 0.08)
    if hearing.looks.is_colourless:
        lists = ["gray", "black and gray"]
    forms = ("in shades of {}", "mostly in shades of {}")
    if peopled:  # "In shades of brown" could be read as being about their skin.
        forms = ("in a {} setting", "in a mostly {} setting")
    # Always true, but any likely thing in the image says more.
    phrases = {form.format(each): 2.0 for each in lists for form in forms}
    if hearing.looks.brightness < 0.2:
        phrases |= {"in a dark setting": 1.2, "in a mostly dark setting": 1.2}
    return phrases
