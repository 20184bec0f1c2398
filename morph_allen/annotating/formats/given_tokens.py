"""What vertical files and `<w>` elements share: the tokens are given, and the sentences may not be."""

from collections import Counter
from typing import NamedTuple

from morph_allen.corpus import limits
from morph_allen.corpus.sentence import MISC, Sentence
from morph_allen.errors import InputError
from morph_allen.network.batching import spans
from morph_allen.splitting.sentences import expanded, sentence_lengths
from morph_allen.splitting.splitter import Splitter


class Run(NamedTuple):
    """Tokens with no boundary between them. `is_sentence` says that the file marks them as one."""

    line: int
    is_sentence: bool
    forms: list[str]
    # The positions of those that no space follows.
    glued: set[int]
    # The id of the document that starts here, if one does.
    document: str | None = None


def sentences_in(runs: list[Run], path: str, name: str, splitter: Splitter) -> list[Sentence]:
    """Each token stays one token, though it may hold several words."""
    found = iter(sentence_lengths([run.forms for run in runs if not run.is_sentence], splitter))
    sentences, lines = [], Counter[int]()
    for run in runs:
        for start, end in spans([len(run.forms)] if run.is_sentence else next(found)):
            forms = run.forms[start:end]
            try:
                limits.check_forms(forms)
            except InputError as error:
                raise InputError(f"{path}:{run.line}: {error}") from None
            lines[run.line] += 1
            text = "".join(form if at in run.glued else f"{form} " for at, form in enumerate(forms, start))
            comments = [f"# newdoc id = {run.document}"] * bool(run.document and not start)
            comments += [f"# sent_id = {name}:{run.line}.{lines[run.line]}", f"# text = {text.rstrip(' ')}"]
            sentences.append(sentence := Sentence.of_forms(forms, comments, run.line))
            for position in run.glued.intersection(range(start, end)):
                sentence.words[position - start][MISC] = "SpaceAfter=No"
    return expanded(sentences, splitter)
