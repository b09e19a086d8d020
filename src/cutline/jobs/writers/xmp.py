"""XMP sidecars: the description, the IPTC alt text and keywords. All else is left as it is."""

from typing import Any

from lxml import etree

from cutline.jobs.settings import JobSettings
from cutline.jobs.writers.sidecars import Sidecars

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
}
_CAPTION_FIELDS = ("dc:description", "Iptc4xmpCore:AltTextAccessibility")
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_BLANK = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}">
  <rdf:Description rdf:about="">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()


class XmpSidecars(Sidecars):
    suffix = ".xmp"
    stem_goes_to = ("raw", "image", "video")

    def __init__(self, settings: JobSettings, recipe: str | None):
        super().__init__(settings, recipe)
        self.prefers_stem = settings.xmp_stem

    def texts_in(self, data: bytes) -> list[str]:
        rdf = _parse(data)
        return [text for field in _CAPTION_FIELDS for text in _values(rdf, field) if text]

    def composed(
        self, data: bytes | None, text: str, tags: tuple[str, ...], old_tags: tuple[str, ...]
    ) -> tuple[bytes, tuple[str, ...]]:
        rdf = _parse(data or b"")
        for field in _CAPTION_FIELDS:
            _set_default_language(_array(rdf, field, "rdf:Alt"), text)
        added = _set_keywords(rdf, tags, old_tags) if tags or old_tags else ()
        return etree.tostring(rdf.getroottree(), encoding="utf-8") + b"\n", added


def _tag(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{_NAMESPACES[prefix]}}}{local}"


def _parse(data: bytes) -> Any:
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    try:
        root = etree.fromstring(data.strip() or _BLANK, parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"it is not valid XML, and was left alone ({error.msg})") from None
    rdf = next(root.iter(_tag("rdf:RDF")), None)
    if rdf is None or root.getroottree().docinfo.internalDTD is not None:
        raise ValueError("it is not XMP, and was left alone")
    return rdf


def _values(rdf: Any, field: str) -> list[str]:
    """A field's texts, whether it is written as an array, as plain text or as an attribute."""
    path = f"*/@{field} | */{field}//text()"
    return [text.strip() for text in rdf.xpath(path, namespaces=_NAMESPACES) if text.strip()]


def _array(rdf: Any, field: str, kind: str) -> Any:
    """The field's array. A field in a shorter form becomes one, with its text as the item."""
    if arrays := rdf.xpath(
        f"*/{field}/*[self::rdf:Alt or self::rdf:Bag or self::rdf:Seq]", namespaces=_NAMESPACES
    ):
        return arrays[0]
    texts = _values(rdf, field)
    for description in rdf.iterfind("*"):
        description.attrib.pop(_tag(field), None)
        for plain in description.findall(_tag(field)):
            description.remove(plain)
    if (description := rdf.find("*")) is None:
        description = etree.SubElement(rdf, _tag("rdf:Description"), {_tag("rdf:about"): ""})
    prefix = field.partition(":")[0]
    element = etree.SubElement(description, _tag(field), nsmap={prefix: _NAMESPACES[prefix]})
    element.tail = "\n  "
    array = etree.SubElement(element, _tag(kind))
    for text in texts:
        etree.SubElement(array, _tag("rdf:li")).text = text
    return array


def _set_default_language(alternatives: Any, text: str) -> None:
    """Translations stay. A copy of the old default under another language changes with it."""
    items = alternatives.findall(_tag("rdf:li"))
    defaults = [item for item in items if item.get(_LANGUAGE, "x-default").lower() == "x-default"]
    old_texts = {item.text for item in defaults}
    for item in items:
        if item in defaults:
            alternatives.remove(item)
        elif item.text in old_texts:
            item.text = text
    default = etree.SubElement(alternatives, _tag("rdf:li"), {_LANGUAGE: "x-default"})
    default.text = text
    alternatives.insert(0, default)


def _set_keywords(rdf: Any, tags: tuple[str, ...], old_tags: tuple[str, ...]) -> tuple[str, ...]:
    bag = _array(rdf, "dc:subject", "rdf:Bag")
    for item in bag.findall(_tag("rdf:li")):
        if item.text in old_tags:
            bag.remove(item)
    present = {keyword.casefold() for keyword in _values(rdf, "dc:subject")}
    added = tuple(tag for tag in tags if tag.casefold() not in present)
    for tag in added:
        etree.SubElement(bag, _tag("rdf:li")).text = tag
    return added
