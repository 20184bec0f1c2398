"""What users have beside treebanks: dictionaries and plain text. Each joins training as a donor does."""

from dataclasses import replace

from morph_allen.archive.members import locate
from morph_allen.corpus.sentence import Sentence
from morph_allen.corpus.word_table import read_treebank
from morph_allen.modules.assets import stage_archive, work_folders
from morph_allen.morphology.dictionary import as_examples, columns_of, read_dictionary
from morph_allen.morphology.folding import Folding
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.schemes import Scheme
from morph_allen.morphology.treebank import Treebank, treebank_name
from morph_allen.training.data import Sources, TrainingData
from morph_allen.training.stages import Config
from morph_allen.training.teaching import check_text, labelled

_TEACHER = "teacher"


def check_further_data(config: Config) -> None:
    """Names a file that is of no use, before any stage is trained."""
    dictionaries, texts = config.get("dictionary_paths") or [], config.get("text_paths") or []
    if dictionaries or texts:
        forms = {form.lower() for own in read_treebank(config["train_data_path"]) for form in normalised(own.forms)}
        for path in dictionaries:
            columns_of(path, forms)
        for path in texts:
            check_text(path, forms)


def with_further_data(data: TrainingData, sources: Sources, serialization_dir: str) -> TrainingData:
    target, treebanks = data.treebanks[0], data.treebanks.copy()

    def add(treebank: Treebank) -> None:
        treebanks.append(treebank.folded(Folding(target.alphabet)) if target.alphabet else treebank)

    for path in sources.dictionary_paths or []:
        forms = {form.lower() for example in target.examples for form in example.forms}
        examples = as_examples(read_dictionary(path, forms), target.examples, data.scheme, len(treebanks))
        add(Treebank(treebank_name(path), path, [], examples, decomposed=False))
    if paths := sources.text_paths:
        known = target.sentences + (data.dev.sentences if data.dev else [])
        sentences = taught_sentences(sources, data.scheme, known, serialization_dir)
        add(replace(Treebank.of(paths[0], sentences, data.scheme, len(treebanks)), sentences=[], is_guessed=True))
    return replace(data, treebanks=treebanks)


def taught_sentences(sources: Sources, scheme: Scheme, known: list[Sentence], serialization_dir: str) -> list[Sentence]:
    """The texts as the teacher analyses them, without the `known` sentences. All of a run's stages share the work."""
    teacher = locate(sources.teacher_path) if sources.teacher_path else stage_archive(serialization_dir, _TEACHER)
    folder = work_folders(serialization_dir)[-1] / "labelled"
    return labelled(sources.text_paths or [], teacher, scheme, sources.max_text_words, known, folder)
