"""The features of both schemes in plain words."""

import re

from morph_allen.morphology import glossary_terms as terms


def _table(text: str) -> dict[str, str]:
    return dict(entry.strip().split(" ", 1) for entry in text.split(","))


_PARTS_OF_SPEECH, _LAYERS = _table(terms.UD_PARTS_OF_SPEECH), _table(terms.UD_LAYERS)
_UD = {name: (title, _table(values)) for name, (title, values) in terms.UD_FEATURES.items()}
_UNIMORPH, _ARGUMENTS = _table(terms.UNIMORPH), _table(terms.UNIMORPH_ARGUMENTS)
_LAYERED = re.compile(r"(?P<name>[^\[]*)(?:\[(?P<layer>.*)\])?", re.DOTALL)
_AGREEMENT = re.compile(r"(?:PSS|ARG(?P<role>[A-Z]{2}))(?P<person>[1-4]?)(?P<number>[SDP]?)(?P<more>[MFIE]?)")
_LETTERS = _table("S singular, D dual, P plural, M masculine, F feminine, I inclusive, E exclusive")
_NUMBERED = re.compile(r"(BANTU|NAKH|LGSPEC)([0-9]+)")
_NUMBERED_TITLES = {"BANTU": "Bantu class", "NAKH": "Nakh class", "LGSPEC": "language-specific feature"}


def spelt_out(feature: str) -> str:
    """`accusative` for `ACC`, and `case: accusative` for `Case=Acc`. An unlisted feature stays as it is."""
    name, is_ud, value = feature.partition("=")
    if not is_ud:
        return re.sub(r"[^+/{}]+", lambda part: _unimorph(part[0]), feature).strip("{}").replace("/", " or ")
    if name in ("UPOS", "XPOS"):
        return _PARTS_OF_SPEECH.get(value, value) if name == "UPOS" else value
    parts = _LAYERED.fullmatch(name)
    if not parts or parts["name"] not in _UD:
        return feature
    title, values = _UD[parts["name"]]
    meanings = [_ud_value(own, values) for own in value.split(",")]
    if None in meanings:
        return feature
    meaning = f"{title} {' or '.join(map(str, meanings))}".strip()
    return f"{meaning} (of the {_LAYERS.get(parts['layer'], parts['layer'])})" if parts["layer"] else meaning


def _ud_value(value: str, values: dict[str, str]) -> str | None:
    """Some treebanks join values, as in `CauPass`."""
    parts = [value] if value in values else re.findall(r"[A-Z][^A-Z]*|[^A-Z]+", value)
    return " and ".join(values[part] for part in parts) if parts and all(part in values for part in parts) else None


def _unimorph(code: str) -> str:
    if code in _UNIMORPH:
        return _UNIMORPH[code]
    if numbered := _NUMBERED.fullmatch(code):
        return f"{_NUMBERED_TITLES[numbered[1]]} {numbered[2]}"
    if not (parts := _AGREEMENT.fullmatch(code)) or (parts["role"] and parts["role"] not in _ARGUMENTS):
        return code
    details = filter(None, [_UNIMORPH.get(parts["person"]), _LETTERS.get(parts["number"]), _LETTERS.get(parts["more"])])
    who = f"{_ARGUMENTS[parts['role']]} argument" if parts["role"] else "possessor"
    return f"{who}: {' '.join(details)}" if any(parts.groups()[1:]) else "possessive"
