"""Brings what earlier releases wrote up to the current format. No other module knows of an earlier one."""

from typing import Any

FORMAT_VERSION = 3

Json = dict[str, Any]


def current_manifest(stored: Json) -> Json:
    inventory = stored["inventory"]
    added_in_2: Json = {"endings": []}
    added_in_3 = {"num_trained_lemmas": len(inventory["lemmas"])}
    return stored | {"inventory": added_in_2 | added_in_3 | inventory}
