"""Everything about a run that depends on the data, so that plain `allennlp train` does all of it."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import FromParams, Params
from allennlp.common.util import is_distributed, is_global_primary
from allennlp.data import Vocabulary
from allennlp.models import Model

from morph_allen.analysis.annotation import fill_columns
from morph_allen.archive import members
from morph_allen.archive.manifest import Manifest
from morph_allen.archive.members import GRAPH_FOLDER, SPLITTER_FOLDER
from morph_allen.dataset_readers.schedule import Stopping, TrainingLength
from morph_allen.decoding.calibration import Calibration
from morph_allen.models.morph_model import MorphModel
from morph_allen.modules.assets import stage_archive
from morph_allen.modules.token_embedders.contextual import ContextualEmbedder
from morph_allen.modules.token_embedders.embedder import SentenceEmbedder
from morph_allen.morphology.forms import clipped
from morph_allen.morphology.text_rules import TextRules, language_of
from morph_allen.network.batching import WINDOW
from morph_allen.network.onnx_transformer import TRANSFORMER
from morph_allen.scoring.comparison import stretches
from morph_allen.scoring.metrics import Scorer
from morph_allen.splitting.spacing import running_text_of
from morph_allen.training.confidence_fitting import LastValidation, fitted_calibration
from morph_allen.training.data import Sources, TrainingData, folds
from morph_allen.training.further_data import with_further_data
from morph_allen.training.loaders import Loaders
from morph_allen.training.progress import Progress
from morph_allen.training.trainer import BEST_WEIGHTS_NAME, save_whole
from morph_allen.training.trainer_assembly import assembled_trainer
from morph_allen.training.vocabulary import known_words, vocabulary_of

_TRANSFORMER_FOLDER = f"{GRAPH_FOLDER}/{TRANSFORMER}/"


@dataclass(frozen=True)
class RunSettings(FromParams):
    """The top-level keys of a config beside AllenNLP's parts and those of `Sources`. `export` is to ONNX.

    A splitter's text is cut and typed anew for each pass. With `distinct_pieces`, that is done only until there are
    about so many, since a frozen transformer must read them all.
    """

    length: TrainingLength | None = None
    stopping: Stopping | None = None
    export: bool = False
    distinct_pieces: int | None = None
    test_data_path: str | None = None
    evaluate_on_test: bool = False


@TrainModel.register("treebank")
class TreebankTraining(TrainModel):
    """Reads the treebanks, sizes the run, trains, calibrates, builds the lexicon and exports."""

    model: MorphModel

    @classmethod
    def from_params(
        cls, params: Params, serialization_dir: str, local_rank: int, ddp_accelerator: Any = None, **_: Any
    ) -> "TreebankTraining":
        """The parts depend on the data, so they are built in turn, and not from this constructor's arguments."""
        return cls(params, serialization_dir, local_rank, ddp_accelerator)

    def __init__(self, params: Params, serialization_dir: str, local_rank: int, ddp_accelerator: Any) -> None:
        def part(name: str, *default: Any) -> dict[str, Any]:
            return params.pop(name, *default, keep_as_dict=True)

        model_config, trainer_config, vocabulary_config = part("model"), part("trainer"), part("vocabulary", {})
        loader_configs = part("data_loader"), part("validation_data_loader", {"type": "evaluation"})
        self._folder = serialization_dir
        self._stages = [name for name, stage in part("stages", {}).items() if stage]
        self._sources = Sources.popped_from(params)
        self._settings = settings = RunSettings.from_params(params)

        self._data = data = self._read(folds(model_config))
        vocabulary = vocabulary_of(data, vocabulary_config, model_config)
        loaders = Loaders(data, vocabulary, *loader_configs)
        schedule = loaders.schedule(trainer_config, settings.length, settings.stopping or Stopping())
        trains_on_held_out = schedule.held_out_from is not None
        inventory = data.inventory(trains_on_held_out, known_words(vocabulary, vocabulary_config))
        # What the model needs while it learns. `finish` puts the stored manifest together.
        draft = Manifest(inventory, data.lexicons(inventory, with_held_out=False))
        model = _built_model(model_config, vocabulary, draft, serialization_dir, local_rank, ddp_accelerator)

        self._progress = Progress(serialization_dir, schedule)
        self._last_validation = LastValidation(model, data.held_out, schedule)
        trainer = assembled_trainer(
            trainer_config,
            schedule,
            [self._progress, self._last_validation],
            serialization_dir=serialization_dir,
            model=model,
            data_loader=loaders.training(schedule),
            validation_data_loader=loaders.validation(),
            local_rank=local_rank,
            ddp_accelerator=ddp_accelerator,
        )
        test_path = settings.test_data_path
        test_loader = loaders.scoring(self._sources.dataset_reader, test_path) if test_path else None
        super().__init__(serialization_dir, model, trainer, test_loader, settings.evaluate_on_test)
        if is_global_primary():
            self._announce(trains_on_held_out)

    def prepare(self) -> None:
        """Shows the pretrained embedders the sentences that they will meet."""
        examples = self._data.examples + (self._data.dev.examples if self._data.dev else [])
        for module in self.model.modules():
            if isinstance(module, SentenceEmbedder):
                module.prepare([clipped(window.forms) for example in examples for window in example.windows(WINDOW)])

    def run(self) -> dict[str, Any]:
        self.prepare()
        precision = torch.get_float32_matmul_precision()
        if self.trainer.cuda_device.type == "cuda":
            torch.set_float32_matmul_precision("high")  # TensorFloat-32, for training only.
        try:
            return super().run()
        finally:
            torch.set_float32_matmul_precision(precision)

    def finish(self, metrics: dict[str, Any]) -> None:
        model, data = self.model.eval(), self._data
        save_whole(model.state_dict(), Path(self.serialization_dir, BEST_WEIGHTS_NAME))
        model.use(self._manifest(), self._kept_splitter())
        metrics = metrics | {f"text_validation_{name}": score for name, score in self._scores_from_text().items()}
        # From here on the model is to see what it will in use, not the vectors that training kept.
        for module in model.modules():
            if isinstance(module, ContextualEmbedder):
                module.forget_prepared()
        model.use(replace(model.manifest, exported=self._exported()), model.splitter_files)
        model.manifest.write(self.serialization_dir)
        self._progress.draw()
        added = {"history": self._progress.history, "dev_was_held_out": data.dev_is_held_out}
        super().finish(metrics | added | {"processor_seconds": round(time.process_time())})

    def _read(self, fold: bool) -> TrainingData:
        TextRules(self._language())  # A wrong code is to be refused before training.
        return with_further_data(TrainingData.read(self._sources, fold), self._sources, self._folder)

    def _announce(self, trains_on_held_out: bool) -> None:
        self._data.announce(trains_on_held_out)

    def _manifest(self) -> Manifest:
        return replace(
            self.model.manifest,
            lexicons=self._data.lexicons(self.model.manifest.inventory, with_held_out=True),
            text_rules=TextRules.of(self._language(), self._data.treebanks[0].sentences),
            calibration=self._calibration(),
        )

    def _kept_splitter(self) -> dict[str, bytes]:
        """Copies what annotating needs of the stage `splitter`, if there is one, among this model's own files."""
        if SPLITTER_FOLDER not in self._stages:
            return {}
        stage = stage_archive(self.serialization_dir, SPLITTER_FOLDER)
        files = members.read_members(stage, members.NEEDED_TO_ANNOTATE, needed=GRAPH_FOLDER) or {}
        # A transformer that the model has too is stored once.
        shared = {name: Path(self.serialization_dir, name) for name in files if name.startswith(_TRANSFORMER_FOLDER)}
        if all(path.exists() and path.read_bytes() == files[name] for name, path in shared.items()):
            files = {name: data for name, data in files.items() if name not in shared}
        for name, data in files.items():
            path = Path(self.serialization_dir, SPLITTER_FOLDER, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return files

    def _scores_from_text(self) -> dict[str, float]:
        """On a dev file only, since the splitter has seen the sentences that were held out."""
        if SPLITTER_FOLDER not in self._stages or self._data.dev is None or self._data.dev_is_held_out:
            return {}
        analyzer, gold = self.model.analyzer, self._data.dev.sentences
        predicted = list(analyzer.sentences_in(running_text_of(gold)))
        fill_columns(analyzer, predicted)
        scorer = Scorer(analyzer.scheme, analyzer.columns)
        for stretch in stretches(gold, predicted, self._data.dev.path, "its text"):
            scorer.add(stretch)
        return scorer.scores()

    def _language(self) -> str:
        return self._sources.language or language_of(self._sources.train_data_path)

    def _calibration(self) -> Calibration:
        if self._last_validation.calibration or self._data.dev is None:
            return self._last_validation.calibration or Calibration()
        return fitted_calibration(self.model.analyzer, self._data.dev.examples)

    def _exported(self) -> dict[str, str | None] | None:
        if not self._settings.export:
            return None
        from morph_allen.training.export import export

        device = next(self.model.parameters()).device
        alphabets = export(self.model.cpu().eval(), self.serialization_dir, self._data.examples)
        self.model.to(device)
        return alphabets


def _built_model(
    config: dict[str, Any], vocabulary: Vocabulary, manifest: Manifest, folder: str, rank: int, ddp_accelerator: Any
) -> MorphModel:
    # The first process fills the folder with the assets, which the others then find there.
    if is_distributed() and rank:
        torch.distributed.barrier()
    known = {"vocab": vocabulary, "manifest": manifest, "serialization_dir": folder, "ddp_accelerator": ddp_accelerator}
    model = Model.from_params(Params(config, "model."), **known)
    if not rank:
        vocabulary.save_to_files(str(Path(folder, "vocabulary")))
        if is_distributed():
            torch.distributed.barrier()
    return model
