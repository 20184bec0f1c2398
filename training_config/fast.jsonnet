// `default` with narrow layers, no CNN and greedy search, for very large corpora.
(import 'default.jsonnet') + {
  width:: 64,

  model+: {
    encoder+: { embedders: std.mergePatch(super.embedders, { characters: null }), dropout: 0.2 },
    lemma_decoder+: { character_dim: 12, width: 5, embedding_dim: 16, encoder_dim: 24, hidden_dim: 32, dropout: 0.1 },
    search+: { bundle_beam: 1, bundle_margin: 0, lemma_beam: 1, lemma_margin: 0 },
  },
}
