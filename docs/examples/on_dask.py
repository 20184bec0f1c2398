"""Annotates a folder of text files on a Dask cluster: python on_dask.py SCHEDULER MODEL FOLDER NEW_FOLDER"""

import json
import pickle
import sys
from pathlib import Path

from distributed import Client, Worker, WorkerPlugin, as_completed, get_worker

import morph_allen


class Model(WorkerPlugin):
    """Dask sets this up once in each worker, and in any that joins later. The pickle holds the whole model."""

    name = "morph-allen"

    def __init__(self, model: str) -> None:
        self._pickled = pickle.dumps(morph_allen.load(model))

    def setup(self, worker: Worker) -> None:
        self.analyzer = pickle.loads(self._pickled)


def annotated(path: Path) -> str:
    """A line of JSON for each sentence."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:  # Dask would lose this error's message on the way back.
        raise morph_allen.InputError(str(error)) from None
    sentences = get_worker().plugins[Model.name].analyzer.analyze_text(text)
    lines = (json.dumps({"words": [word.to_json() for word in words]}, ensure_ascii=False) for words in sentences)
    return "".join(f"{line}\n" for line in lines)


def annotate_folder(client: Client, model: str, folder: Path, out: Path) -> list[str]:
    """Returns what went wrong. Only this process writes, so a lost worker leaves no half of a file."""
    out.mkdir(parents=True)
    client.register_plugin(Model(model))
    paths = {client.submit(annotated, path.resolve(), pure=False): path for path in sorted(folder.rglob("*.txt"))}
    errors = []
    # Dask gives a lost worker's files to the others.
    for future in as_completed(paths):
        path = paths.pop(future)
        try:
            lines = future.result()
        except Exception as error:
            errors.append(f"{path}: {error}")
            continue
        target = out / path.relative_to(folder).with_suffix(".jsonl")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(lines, "utf-8")
    return errors


if __name__ == "__main__":
    scheduler, model, folder, out = sys.argv[1:]
    with Client(scheduler) as client:
        sys.exit("\n".join(annotate_folder(client, model, Path(folder), Path(out))) or None)
