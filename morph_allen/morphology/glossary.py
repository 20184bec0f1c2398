"""The common features of both schemes, spelt out."""

import re


def _table(text: str) -> dict[str, str]:
    return dict(entry.strip().split(" ", 1) for entry in text.split(","))


_SHARED = _table(
    """NOM nominative, ACC accusative, GEN genitive, DAT dative, INS instrumental, VOC vocative, ABL ablative,
    ALL allative, ESS essive, ERG ergative, ABS absolutive, COM comitative, MASC masculine, FEM feminine,
    NEUT neuter, ANIM animate, INAN inanimate, HUM human, NHUM non-human, FUT future, IMP imperative,
    OPT optative, POT potential, ACT active, PASS passive, MID middle, FIN finite, NEG negative, POS positive,
    PROG progressive, HAB habitual, PROSP prospective, DEF definite, FH first-hand, NFH not first-hand,
    1 first person, 2 second person, 3 third person, 0 zero person, FORM formal, INFM informal, ADJ adjective,
    ADP adposition, ADV adverb, AUX auxiliary, DET determiner, INTJ interjection, NUM numeral, PART particle,
    PROPN proper noun"""
)
_UNIMORPH = _SHARED | _table(
    """N noun, V verb, PRO pronoun, ART article, CLF classifier, COMP complementiser, CONJ conjunction,
    V.PTCP participle, V.CVB converb, V.MSDR verbal noun, SG singular, PL plural, DU dual, PRS present, PST past,
    IND indicative, SBJV subjunctive, COND conditional, OBLIG obligative, NFIN non-finite, PFV perfective,
    IPFV imperfective, PRF perfect, INDF indefinite, CMPR comparative, SPRL superlative, RL relative, REFL reflexive,
    CAUS causative, PRT partitive, TRANS translative, FRML formal case, PRIV privative, TERM terminative,
    EQTV equative, IN inside, AT at, ON on, INT interrogative, ITER iterative, PROX proximal, REMT remote"""
)
_UD = _SHARED | _table(
    """NOUN noun, VERB verb, PRON pronoun, CCONJ coordinating conjunction, SCONJ subordinating conjunction,
    PUNCT punctuation, SYM symbol, X other, SING singular, PLUR plural, PRES present, PQP pluperfect,
    LOC locative, PAR partitive, INE inessive, ELA elative, ILL illative, ADE adessive, TRA translative,
    CND conditional, SUB subjunctive, NEC necessitative, DES desiderative, INF infinitive, GER gerund, CONV converb,
    VNOUN verbal noun, PERF perfective, CMP comparative, SUP superlative, CAU causative, PRS personal,
    DEM demonstrative, INT interrogative, REL relative, ART article, CARD cardinal, ORD ordinal"""
)
_UD_BY_NAME = _table(
    """Mood=Ind indicative, Definite=Ind indefinite, PronType=Ind indefinite, Aspect=Imp imperfective,
    Tense=Imp imperfect, VerbForm=Part participle, Gender=Com common, Mood=Gen general, Degree=Abs absolute,
    VerbForm=Sup supine, Case=Sup superessive, Case=Sub sublative, Number=Inv inverse"""
)
_POSSESSOR = re.compile(r"PSS([123])([SP]?)")


def spelt_out(feature: str) -> str:
    """`accusative` for `ACC`, and `Case: accusative` for `Case=Acc`. An unlisted feature stays as it is."""
    name, is_ud, value = feature.partition("=")
    if is_ud:
        meaning = _UD_BY_NAME.get(feature) or _UD.get(value.upper(), value)
        return meaning if name == "UPOS" else f"{name}: {meaning}"
    if possessor := _POSSESSOR.fullmatch(feature):
        number = {"S": " singular", "P": " plural", "": ""}[possessor[2]]
        return f"possessed by {_SHARED[possessor[1]]}{number}"
    return re.sub(r"[^+/{}]+", lambda part: _UNIMORPH.get(part[0], part[0]), feature)
