// `default` with narrow layers and greedy search, for very large corpora.
(import 'default.jsonnet') + {
  width:: 96,

  model+: {
    encoder+: {
      embedders+: { characters+: { embedding_dim: 16, num_filters: 48 } },
      context+: { num_layers: 1 },
      dropout: 0.3,
    },
    lemma_decoder+: { embedding_dim: 24, encoder_dim: 32, hidden_dim: 32, dropout: 0.1 },
    search+: { bundle_beam: 1, bundle_margin: 0, lemma_beam: 1, lemma_margin: 0 },
  },
}
