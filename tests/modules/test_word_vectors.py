import gzip
import lzma
import os
import pickle
import shutil
import tarfile

import numpy as np
import pytest
from embedding_files import VECTORS, WORDS, write_polyglot, write_text_vectors
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from support import DEV, shared, train

import morph_allen
from morph_allen import InputError
from morph_allen.modules.token_embedders.external import ExternalEmbedder


def vectors(tmp_path, paths, words, **options):
    return ExternalEmbedder(str(tmp_path), list(map(str, paths)), **options)([words]).numpy()


def test_a_fasttext_model_gives_its_reference_vectors(tmp_path):
    reference = KeyedVectors.load_word2vec_format(shared("embeddings/fasttext/crime-and-punishment.vec"))
    for name in ("crime-and-punishment.bin", "crime-and-punishment.vec"):
        found = vectors(tmp_path, [shared(f"embeddings/fasttext/{name}")], reference.index_to_key[:200])
        kept = [word != "</s>" for word in reference.index_to_key[:200]]
        assert found[kept] == pytest.approx(reference.vectors[:200][kept], abs=1e-4)


@pytest.mark.parametrize("name", ["crime-and-punishment.bin", "non_ascii_fasttext.bin"])
def test_a_fasttext_model_gives_unseen_words_a_vector(tmp_path, name):
    path, words = shared(f"embeddings/fasttext/{name}"), ["který", "преступленьице", "landlady"]
    assert vectors(tmp_path, [path], words) == pytest.approx(load_facebook_vectors(str(path))[words], abs=1e-5)


@pytest.mark.parametrize("name", ["word2vec/euclidean_vectors.bin", "fasttext/pang_lee_polarity_fasttext.vec.gz"])
def test_other_real_files(tmp_path, name):
    path = shared(f"embeddings/{name}")
    reference = KeyedVectors.load_word2vec_format(path, binary=name.endswith(".bin"), unicode_errors="replace")
    assert vectors(tmp_path, [path], ["the", "of"]) == pytest.approx(reference[["the", "of"]])


def test_conll_2017_vectors_are_lowercased_and_joined(tmp_path):
    write_text_vectors(tmp_path / "plain")
    (tmp_path / "tr.vectors.xz").write_bytes(lzma.compress((tmp_path / "plain").read_bytes()))
    assert vectors(tmp_path, [tmp_path / "tr.vectors.xz"], ["Ev", "New York", "zzz"]).tolist() == [
        *VECTORS[[0, 3]].tolist(),
        [0, 0, 0],
    ]


def test_polyglot_writes_digits_as_hashes_and_has_an_unknown_word(tmp_path):
    with tarfile.open(tmp_path / "tr.tar.bz2", "w:bz2") as archive:
        archive.add(write_polyglot(tmp_path / "bare.pkl"), "tr/words_embeddings_32.pkl")
    for name in ("tr.tar.bz2", "bare.pkl"):
        assert vectors(tmp_path, [tmp_path / name], ["kitap", "42", "zzz"]).tolist() == VECTORS[[1, 2, 4]].tolist()


def test_the_papers_order_of_choice(tmp_path):
    paths = [write_text_vectors(tmp_path / "a.vec"), write_polyglot(tmp_path / "b.pkl")]
    assert vectors(tmp_path, paths, ["zzz"]).tolist() == [VECTORS[4].tolist()]
    assert vectors(tmp_path, paths, ["zzz"], concatenate=True).tolist() == [[*VECTORS[4], 0, 0, 0]]


def test_a_pickle_never_runs_code(tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "bad.pkl").write_bytes(pickle.dumps(Payload()))
    with pytest.raises(InputError, match="bad.pkl: .*it would run"):
        vectors(tmp_path, [tmp_path / "bad.pkl"], ["a"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.vec", b"2 3\na 1 2 3\n", "promises 2 words, but there are 1"),
        ("a.vec", b"2 3\na 1 2 3\nb 1 2", ":3: expected 3 numbers, found 2"),
        ("a.vec", b"1 2\na 1 2 3\n", ":2: expected 2 numbers, found 3"),
        ("a.vec", b"2 2\na 1 2\nb nan 2\n", "not a finite number"),
        ("a.vec", b"<html>\n", ":1: expected the number of words"),
        ("a.vec.gz", gzip.compress(b"9 1\n" + b"a 1\n" * 9)[:-12], "cut short"),
        ("a.bin", b"2 3\na \x01\x02\x03", "cut short"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        vectors(tmp_path, [tmp_path / name], ["a"])


@pytest.mark.parametrize("size", [30, 500, 9000])
def test_a_cut_fasttext_model_is_refused(tmp_path, size):
    (tmp_path / "cut.bin").write_bytes(shared("embeddings/fasttext/crime-and-punishment.bin").read_bytes()[:size])
    with pytest.raises(InputError, match="cut.bin: .*cut short"):
        vectors(tmp_path, [tmp_path / "cut.bin"], ["a"])


def test_a_size_that_disagrees_with_the_config(tmp_path):
    with pytest.raises(InputError, match="a.vec: the vectors have size 3, but the config says 300"):
        vectors(tmp_path, [write_text_vectors(tmp_path / "a.vec")], ["a"], embedding_dim=300)


def test_a_moved_model_keeps_vectors_for_words_outside_the_treebank(tmp_path):
    run = train(tmp_path / "run", DEV, recipe="fast", embeddings=[write_text_vectors(tmp_path / "a.vec")])
    (tmp_path / "a.vec").unlink()
    shutil.rmtree(tmp_path / "cache")
    encoder = morph_allen.load(run).network.encoder
    (embedder,) = (module for module in encoder.modules() if isinstance(module, ExternalEmbedder))
    assert np.array_equal(embedder([["new york"]]), VECTORS[[3]])


@pytest.mark.parametrize("row", ["ev 0,5 1,5 2,5", "ev  0.5  1.5  2.5", "ev\t0.5\t1.5\t2.5"])
def test_text_vectors_as_other_programs_write_them(tmp_path, row):
    (tmp_path / "a.vec").write_text(f"1 3\n{row}\n")
    assert vectors(tmp_path, [tmp_path / "a.vec"], ["ev"]).tolist() == [[0.5, 1.5, 2.5]]


@pytest.mark.parametrize(("words", "protocol"), [((tuple(WORDS), (1,) * len(WORDS)), 2), (WORDS, 5)])
def test_polyglots_other_layouts(tmp_path, words, protocol):
    (tmp_path / "a.pkl").write_bytes(pickle.dumps((words, VECTORS), protocol))
    assert vectors(tmp_path, [tmp_path / "a.pkl"], ["kitap"]).tolist() == VECTORS[[1]].tolist()


def test_the_cache_goes_by_a_files_content(tmp_path):
    for value in (1, 2):
        (tmp_path / "a.vec").write_text(f"1 1\nev {value}\n")
        os.utime(tmp_path / "a.vec", (0, 0))
        assert vectors(tmp_path / f"run{value}", [tmp_path / "a.vec"], ["ev"]).tolist() == [[value]]
