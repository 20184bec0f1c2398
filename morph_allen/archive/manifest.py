"""All that a trained model knows beside its weights. An archive holds it as one JSON file."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from morph_allen.archive.members import MANIFEST_NAME
from morph_allen.archive.migrations import current_manifest
from morph_allen.decoding.calibration import Calibration
from morph_allen.decoding.settings import SearchSettings
from morph_allen.files.paths import PathLike
from morph_allen.files.writing import writing
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.text_rules import TextRules


@dataclass(frozen=True)
class Manifest:
    """`lexicons` has one for each treebank. `exported` names the two alphabets, if there are ONNX graphs.

    `splitter` has the further facts of a model that is a splitter.
    """

    inventory: Inventory
    lexicons: list[Lexicon]
    text_rules: TextRules = field(default_factory=TextRules)
    settings: SearchSettings = field(default_factory=SearchSettings)
    calibration: Calibration = field(default_factory=Calibration)
    exported: dict[str, str | None] | None = None
    splitter: dict[str, Any] | None = None

    @classmethod
    def parse(cls, data: bytes) -> "Manifest":
        stored = current_manifest(json.loads(data))
        inventory = Inventory(**stored["inventory"])
        return cls(
            inventory,
            [Lexicon(inventory, **lexicon) for lexicon in stored["lexicons"]],
            TextRules(**stored["text_rules"]),
            SearchSettings(**stored["settings"]),
            Calibration(**stored["calibration"]),
            stored["exported"],
            stored["splitter"],
        )

    @classmethod
    def read(cls, folder: PathLike) -> "Manifest":
        return cls.parse(Path(folder, MANIFEST_NAME).read_bytes())

    def write(self, folder: PathLike) -> None:
        stored: dict[str, Any] = {
            "inventory": {part.name: getattr(self.inventory, part.name) for part in fields(Inventory)},
            "lexicons": [lexicon.to_json() for lexicon in self.lexicons],
            "text_rules": asdict(self.text_rules),
            "settings": asdict(self.settings),
            "calibration": asdict(self.calibration),
            "exported": self.exported,
            "splitter": self.splitter,
        }
        with writing(Path(folder, MANIFEST_NAME)) as file:
            file.write(json.dumps(stored, ensure_ascii=False, separators=(",", ":")))
