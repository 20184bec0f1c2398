"""Everything about a run that depends on the data, so that plain `allennlp train` does all of it."""

import math
import time
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import FromParams, Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed, is_global_primary
from allennlp.data import DataLoader, DatasetReader, Vocabulary
from allennlp.data.data_loaders import SimpleDataLoader
from allennlp.data.fields import MetadataField
from allennlp.models import Model
from allennlp.nn.parallel import DdpAccelerator, TorchDdpAccelerator
from allennlp.training import Trainer

from morph_allen.archive.manifest import Manifest
from morph_allen.corpus.text import TextRules, language_of
from morph_allen.models.morph_model import MorphModel
from morph_allen.modules.token_embedders.embedder import SentenceEmbedder
from morph_allen.morphology.forms import clipped
from morph_allen.morphology.inventory import Inventory
from morph_allen.training.confidence_fitting import EarlyCalibration, calibrate
from morph_allen.training.data import TrainingData
from morph_allen.training.progress import Progress
from morph_allen.training.trainer import ResumableTrainer, Stopping

_DEV_BATCH_SENTENCES = 1024


class TrainingLength(FromParams):
    """`steps` on the target for a treebank of 10,000 words, growing with its size to the power `exponent`."""

    def __init__(self, steps: int, exponent: float) -> None:
        self._steps, self._exponent = steps, exponent

    def epochs(self, words: int, steps_an_epoch: int) -> int:
        return math.ceil(self._steps * (words / 10_000) ** self._exponent / steps_an_epoch)


@TrainModel.register("treebank", constructor="from_treebanks")
class TreebankTraining(TrainModel):
    """Reads the treebanks, sizes the run, trains, calibrates, builds the lexicon and exports."""

    model: MorphModel
    trainer: ResumableTrainer

    def __init__(self, data: TrainingData, stopping: Stopping, export: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._data, self._export = data, export
        trainer = self.trainer
        self._progress = Progress(
            self.serialization_dir, min(stopping.min_epochs or trainer.num_epochs, trainer.num_epochs)
        )
        trainer.stop_by(stopping)
        trainer._callbacks.append(self._progress)
        self._held_out_returns = stopping.keep_last and bool(data.held_out)
        late_from = 2 * trainer.num_epochs // 3
        trainer.data_loader.plan(trainer.num_epochs, data.held_out if self._held_out_returns else [], late_from)
        if self._held_out_returns:
            trainer.validated_epochs = late_from
            trainer._callbacks.append(EarlyCalibration(self.model, data.held_out, late_from - 1))

    @classmethod
    def from_treebanks(
        cls,
        serialization_dir: str,
        local_rank: int,
        dataset_reader: DatasetReader,
        train_data_path: str,
        model: Lazy[Model],
        data_loader: Lazy[DataLoader],
        validation_data_loader: Lazy[DataLoader],
        trainer: Lazy[Trainer],
        vocabulary: Lazy[Vocabulary],
        validation_data_path: str | None = None,
        test_data_path: str | None = None,
        evaluate_on_test: bool = False,
        donor_data_paths: list[str] | None = None,
        max_words: int | None = None,
        max_donor_words: int | None = None,
        underscore_is_lemma: bool = False,
        language: str | None = None,
        length: TrainingLength | None = None,
        stopping: Stopping | None = None,
        export: bool = False,
        data_checksums: list[str] | None = None,
        ddp_accelerator: DdpAccelerator | None = None,
    ) -> "TreebankTraining":
        """`max_words` caps each treebank. `length` applies unless the trainer has `num_epochs`.

        `data_checksums` is filled in by `allennlp train`, for the record.
        """
        stopping = stopping or Stopping()
        paths = [train_data_path, *(donor_data_paths or [])]
        caps = [max_words, *[max_donor_words or max_words] * len(paths[1:])]
        data = TrainingData.read(dataset_reader, paths, validation_data_path, caps, underscore_is_lemma)
        vocab = vocabulary.construct(instances=[])
        # The first process fills the folder, which the others then read.
        if is_distributed() and local_rank:
            torch.distributed.barrier()
        else:
            _write_manifest(serialization_dir, data, language or language_of(train_data_path))
        built = model.construct(vocab=vocab, serialization_dir=serialization_dir, ddp_accelerator=ddp_accelerator)
        if not local_rank:
            vocab.save_to_files(str(Path(serialization_dir, "vocabulary")))
            if is_distributed():
                torch.distributed.barrier()

        loader = data_loader.construct(examples=data.examples)
        dev_loader = test_loader = None
        if data.dev:
            instances = list(map(dataset_reader.text_to_instance, data.dev.sentences))
            for instance, example in zip(instances, data.dev.examples, strict=True):
                instance.add_field("examples", MetadataField(example))
            dev_loader = SimpleDataLoader(instances, _DEV_BATCH_SENTENCES, vocab=vocab)
        if test_data_path:
            test_loader = validation_data_loader.construct(reader=dataset_reader, data_path=test_data_path)
            test_loader.index_with(vocab)
        if is_distributed() and not ddp_accelerator:
            device = torch.cuda.current_device() if torch.distributed.get_backend() == "nccl" else -1
            ddp_accelerator = TorchDdpAccelerator(find_unused_parameters=True, cuda_device=device)
        sized = {"num_epochs": length.epochs(loader.target_words, loader.target_batches)} if length else {}
        built_trainer = trainer.construct(
            serialization_dir=serialization_dir,
            model=built,
            data_loader=loader,
            validation_data_loader=dev_loader,
            local_rank=local_rank,
            ddp_accelerator=ddp_accelerator,
            **sized,
        )
        if not isinstance(built_trainer, ResumableTrainer) or built_trainer.num_epochs < 1:
            raise ConfigurationError("the trainer must have the type 'resumable', and at least one epoch.")
        if is_global_primary():
            data.announce(stopping.keep_last)
        shared = {"evaluation_data_loader": test_loader, "evaluate_on_test": evaluate_on_test}
        return cls(
            data, stopping, export, serialization_dir=serialization_dir, model=built, trainer=built_trainer, **shared
        )

    def run(self) -> dict[str, Any]:
        examples = self._data.examples + (self._data.dev.examples if self._data.dev else [])
        for module in self.model.modules():
            if isinstance(module, SentenceEmbedder):
                module.prepare([clipped(example.forms) for example in examples])
        precision = torch.get_float32_matmul_precision()
        if self.trainer.cuda_device.type == "cuda":
            torch.set_float32_matmul_precision("high")  # TensorFloat-32, for training only.
        try:
            return super().run()
        finally:
            torch.set_float32_matmul_precision(precision)

    def finish(self, metrics: dict[str, Any]) -> None:
        model, data = self.model.eval(), self._data
        self.trainer.save_best_weights()
        if data.dev and not self._held_out_returns:
            calibrate(model, data.dev.examples)
        model.manifest.lexicons = data.lexicons(model.manifest.inventory, with_held_out=True)
        self._progress.draw()
        added = {"history": self._progress.history, "dev_was_held_out": bool(data.held_out)}
        super().finish(metrics | added | {"processor_seconds": round(time.process_time())})
        if self._export:
            from morph_allen.training.export import export

            export(model.cpu().eval(), self.serialization_dir, [example.forms for example in data.examples])
        model.manifest.write(self.serialization_dir)


def _write_manifest(folder: str, data: TrainingData, language: str) -> None:
    inventory = Inventory.of(data.treebanks, data.scheme)
    rules = TextRules.of(language, data.treebanks[0].sentences)
    Manifest(inventory, data.lexicons(inventory, with_held_out=False), rules).write(folder)
