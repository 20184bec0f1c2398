"""Opens a trained model: on ONNX Runtime if it was exported, and on torch if not."""

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.archive import members
from morph_allen.archive.manifest import MANIFEST_NAME, Manifest
from morph_allen.corpus.files import PathLike
from morph_allen.errors import InputError
from morph_allen.network.onnx_network import GRAPH_FOLDER, OnnxNetwork
from morph_allen.network.protocol import Network


def load(
    model: PathLike, *, treebank: str | None = None, lexicon: PathLike | None = None, threads: int | None = None
) -> Analyzer:
    """Opens a run folder or its `model.tar.gz`.

    `treebank` chooses among those that the model was trained on, and `lexicon` names a file of the user's own
    entries. `threads` limits the cores that torch uses, for a model that runs on torch.
    """
    files = members.read_members(model, (MANIFEST_NAME, GRAPH_FOLDER), needed=GRAPH_FOLDER)
    if files is None:
        return Analyzer(*_on_torch(model, threads), treebank, lexicon)
    with members.damage_reported(model, Exception):
        manifest = Manifest.parse(files[MANIFEST_NAME])
        network = OnnxNetwork(files, manifest.inventory, manifest.exported or {})
        Analyzer(network, manifest).analyze(["check"])
    return Analyzer(network, manifest, treebank, lexicon)


def _on_torch(model: PathLike, threads: int | None) -> tuple[Network, Manifest]:
    import torch
    from allennlp.models.archival import load_archive

    import morph_allen.plugin  # noqa: F401
    from morph_allen.models.morph_model import MorphModel

    if threads:
        torch.set_num_threads(threads)
    loaded = load_archive(model, cuda_device=0 if torch.cuda.is_available() else -1).model.eval()
    if not isinstance(loaded, MorphModel):
        raise InputError(f"{model}: an AllenNLP model, but not one that analyses morphology.")
    return loaded.network, loaded.manifest
