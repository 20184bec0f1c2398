"""Multi-Team's claims about donors and external embeddings, on dev, with the small sizes and a short schedule."""

import argparse
import json
from pathlib import Path

from morph_allen.experiments.runs import Experiment, find_treebanks, results_of
from morph_allen.experiments.table import results_table

DONORS = {"lt_hse": "lv_lvtb", "be_hse": "ru_gsd"}
SHORT = {
    "trainer.num_epochs": 10,
    "trainer.optimizer.lr": 0.01,
    "data_loader.batch_words": 250,
    "data_loader.min_batches": 25,
    "data_loader.repeat": True,
    "max_donor_words": 10_000,
}
XLM_R = {"model.encoder.embedders.word": {"type": "transformer", "model_name": "FacebookAI/xlm-roberta-base"}}
# Whether there is a donor, and what changes in the config.
SETTINGS = {
    "-E-D": (False, {}),
    "-E+D": (True, {}),
    "concatenation": (True, {"model.encoder.dataset_embedder": None}),
    "+E-D": (False, XLM_R),
    "+E+D": (True, XLM_R),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the treebanks and, at any depth, a file of each donor")
    parser.add_argument("--treebank", choices=DONORS, nargs="+", default=list(DONORS))
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/claims"))
    args = parser.parse_args()
    names, experiments = [], []
    for setting, (has_donor, changes) in SETTINGS.items():
        for name, splits in find_treebanks(args.folder, args.treebank).items():
            donor = max(args.folder.rglob(f"{DONORS[name]}-um-*"))
            options = [f"--overrides={json.dumps(SHORT | changes)}", *[f"--with={donor}"] * has_donor]
            without_test = {split: splits[split] for split in ("train", "dev")}
            folder = str(args.out.resolve() / name / setting)
            experiments.append(Experiment("multi_team_small", name, 1, without_test, folder, options))
            names.append(setting)
    results = zip(names, results_of(experiments, None, args.workers), strict=True)
    print(results_table([(experiment._replace(recipe=name), result) for name, (experiment, result) in results]))
