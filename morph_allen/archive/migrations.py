"""Brings what earlier releases wrote up to the current format. No other module knows of an earlier one."""

from typing import Any

from morph_allen.morphology.folding import APOSTROPHES

FORMAT_VERSION = 3

Json = dict[str, Any]


def current_manifest(stored: Json) -> Json:
    inventory = stored["inventory"]
    added_in_2: Json = {"endings": []}
    added_in_3: Json = {"num_trained_lemmas": len(inventory["lemmas"]), "lemmas_of_marks": {}}
    if "alphabet" not in inventory:
        added_in_3["alphabet"] = _alphabet(inventory)
    return {"splitter": None} | stored | {"inventory": added_in_2 | added_in_3 | inventory}


def _alphabet(inventory: Json) -> str:
    """A model that was trained without folding keeps every character that it knows, but for a rare apostrophe."""
    apostrophes = [character for character in inventory["characters"] if character in APOSTROPHES]
    in_forms = set("".join(inventory["words"]) + "".join(inventory["words"]).upper()).difference(apostrophes[1:])
    return "".join(character for character in inventory["characters"] if character in in_forms)


def current_config(config: Json) -> Json:
    """A stored config, or a user's own that was written for an earlier release.

    Hiding rare words is the encoder's `forgetting`. The embedders once had options of their own for it.
    """
    encoder = _inside(config, "model", "encoder")
    for embedder in _inside(encoder, "embedders").values():
        if not isinstance(embedder, dict) or embedder.get("type") not in ("word", "affixes"):
            continue
        embedder.pop("rare_dropout", None)
        if "dropout_alpha" in embedder:
            encoder["forgetting"] = _inside(encoder, "forgetting") | {"word_alpha": embedder.pop("dropout_alpha")}
    return config


def _inside(config: Json, *keys: str) -> Json:
    for key in keys:
        config = config[key] if isinstance(config.get(key), dict) else {}
    return config
