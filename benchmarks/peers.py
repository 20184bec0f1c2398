"""Trains and runs the peers, UDPipe 1, spaCy and Stanza, on a UniMorph or UD treebank.

    python benchmarks/peers.py train udpipe|spacy|stanza TRAIN DEV MODEL [TOKENIZER [TAGGER]]
    python benchmarks/peers.py annotate udpipe|spacy|stanza MODEL INPUT OUTPUT

Each peer is imported only where it runs, so that a fresh process pays for that peer alone.
"""

import sys

SPACY_STEPS = 3000
# Enough to time it. Its lemmatizer must have learned when to stop.
STANZA_STEPS, STANZA_EPOCHS = 1, 6


def as_peers_want(path: str) -> list:
    """The treebank's sentences. A UniMorph bundle becomes XPOS, and its part of speech UPOS."""
    from morph_allen.corpus import conllu
    from morph_allen.corpus.sentence import BLANK, DEPS, FEATS, HEAD, UPOS
    from morph_allen.morphology.schemes import UNIMORPH, recognise

    sentences = [sentence for sentence in conllu.read(path) if sentence.words]
    if recognise(sentences, path) is UNIMORPH:
        for sentence in sentences:
            sentence.rows = sentence.words
            for row in sentence.words:
                feats = UNIMORPH.tags(UNIMORPH.read(row)).feats.replace(BLANK, "NONE")
                row[UPOS : FEATS + 1] = feats.split(";")[0], feats, BLANK
                row[HEAD : DEPS + 1] = [BLANK] * 3
    return sentences


def train_udpipe(train: str, dev: str, model: str, tokenizer: str = "none", tagger: str = "") -> None:
    """`tokenizer` and `tagger` are UDPipe's own options. "" gives its defaults, and "none" leaves the part out."""
    from ufal import udpipe

    from morph_allen.corpus import conllu

    def load(path: str) -> udpipe.Sentences:
        reader = udpipe.InputFormat.newConlluInputFormat()
        reader.setText("".join(map(conllu.serialize, as_peers_want(path))))
        sentences = udpipe.Sentences()
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.append(sentence)
        return sentences

    error = udpipe.ProcessingError()
    trained = udpipe.Trainer.train("morphodita_parsito", load(train), load(dev), tokenizer, tagger, "none", error)
    if error.occurred():
        sys.exit(error.message)
    with open(model, "wb") as file:
        file.write(trained)


def annotate_udpipe(model: str, source: str, target: str) -> None:
    from ufal import udpipe

    loaded = udpipe.Model.load(model)
    pipeline = udpipe.Pipeline(
        loaded,
        "tokenize" if source.endswith(".txt") else "conllu",
        udpipe.Pipeline.DEFAULT,
        udpipe.Pipeline.NONE,
        "conllu",
    )
    with open(source, encoding="utf-8") as file, open(target, "w", encoding="utf-8") as out:
        out.write(pipeline.process(file.read()))


def train_spacy(train: str, dev: str, model: str) -> None:
    import tempfile
    from pathlib import Path

    import spacy
    from spacy.cli.init_config import init_config
    from spacy.cli.train import train as run_training
    from spacy.tokens import Doc, DocBin

    from morph_allen.corpus.sentence import LEMMA, XPOS

    vocab = spacy.blank("xx").vocab
    with tempfile.TemporaryDirectory() as folder:
        overrides = {"training.max_steps": SPACY_STEPS, "training.eval_frequency": 500}
        for split, path in (("train", train), ("dev", dev)):
            docs = (
                Doc(vocab, s.forms, tags=[row[XPOS] for row in s.words], lemmas=[row[LEMMA] for row in s.words])
                for s in as_peers_want(path)
            )
            DocBin(docs=docs).to_disk(f"{folder}/{split}.spacy")
            overrides |= {f"paths.{split}": f"{folder}/{split}.spacy", f"corpora.{split}.gold_preproc": True}
        config = init_config(lang="xx", pipeline=["tagger", "trainable_lemmatizer"], optimize="efficiency")
        config.to_disk(f"{folder}/config.cfg")
        run_training(Path(folder, "config.cfg"), Path(folder), overrides=overrides)
        spacy.load(f"{folder}/model-best").to_disk(model)


def annotate_spacy(model: str, source: str, target: str) -> None:
    sys.modules["torch"] = None  # spaCy imports torch if it finds it, and would be charged for ours.
    import spacy
    from spacy.tokens import Doc

    from morph_allen.corpus import conllu
    from morph_allen.corpus.sentence import LEMMA, XPOS

    nlp = spacy.load(model)
    docs = ((Doc(nlp.vocab, sentence.forms), sentence) for sentence in conllu.read(source))
    with open(target, "w", encoding="utf-8") as out:
        for doc, sentence in nlp.pipe(docs, as_tuples=True, batch_size=256):
            for token, row in zip(doc, sentence.words, strict=True):
                row[LEMMA], row[XPOS] = token.lemma_ or token.text, token.tag_
            out.write(conllu.serialize(sentence))


def train_stanza(train: str, dev: str, model: str) -> None:
    """A tagger and a lemmatizer of Stanza's usual sizes, from a UD treebank. They have no pretrained vectors."""
    import tempfile

    from stanza.models import lemmatizer, tagger

    from morph_allen.corpus import conllu

    with tempfile.TemporaryDirectory() as folder:
        options = ["--shorthand=xx_own", f"--save_dir={model}", f"--output_file={folder}/out.conllu"]
        for option, path in (("train_file", train), ("eval_file", dev)):
            conllu.write(conllu.read(path), f"{folder}/{option}.conllu")
            options.append(f"--{option}={folder}/{option}.conllu")
        steps = [f"--max_steps={STANZA_STEPS}", f"--eval_interval={STANZA_STEPS}"]
        tagger.main([*options, *steps, "--lang=xx", "--no_pretrain", "--save_name=tagger.pt"])
        lemmatizer.main([*options, f"--num_epoch={STANZA_EPOCHS}", "--save_name=lemmatizer.pt"])


def annotate_stanza(model: str, source: str, target: str) -> None:
    from types import SimpleNamespace

    from stanza.pipeline.lemma_processor import LemmaProcessor
    from stanza.pipeline.pos_processor import POSProcessor
    from stanza.utils.conll import CoNLL

    # A whole Pipeline would need the index of Stanza's published models.
    document, pipeline = CoNLL.conll2doc(source), SimpleNamespace(foundation_cache=None)
    for processor, name in ((POSProcessor, "tagger"), (LemmaProcessor, "lemmatizer")):
        config = {"model_path": f"{model}/{name}.pt", "check_requirements": False}
        processor(config, pipeline, "cpu").process(document)
    CoNLL.write_doc2conll(document, target)


if __name__ == "__main__":
    verb, peer, *paths = sys.argv[1:]
    globals()[f"{verb}_{peer}"](*paths)
