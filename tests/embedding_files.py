"""Writes small embedding files in their real formats."""

import pickle
import string

import numpy as np

WORDS = ["ev", "kitap", "##", "new\xa0york", "<UNK>"]
VECTORS = np.arange(len(WORDS) * 3, dtype=np.float32).reshape(-1, 3) / 4 + 1


def write_text_vectors(path):
    lines = [f"{word} {' '.join(map(str, vector))} \n" for word, vector in zip(WORDS, VECTORS, strict=True)]
    path.write_text(f"{len(WORDS)} 3\n{''.join(lines)}", encoding="utf-8")
    return str(path)


def write_polyglot(path):
    path.write_bytes(pickle.dumps((tuple(WORDS), VECTORS), protocol=2))
    return str(path)


def write_transformer(folder, kind="bert", **options):
    """A random model, by default a BERT with a window of 30 subwords, which are single letters."""
    import transformers

    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *string.ascii_lowercase,
        *(f"##{c}" for c in string.ascii_lowercase),
    ]
    transformers.BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(pieces), **(options or sizes | {"max_position_embeddings": 32})
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)
