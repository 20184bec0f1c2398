// The fast recipe, also with AllenNLP's own character embedder.
(import 'fast.jsonnet') + {
  export: false,
  model+: { encoder+: { embedders+: { spelling: {
    type: 'indexed',
    indexer: { type: 'characters', min_padding_length: 3 },
    embedder: {
      type: 'character_encoding',
      embedding: { embedding_dim: 16, vocab_namespace: 'token_characters' },
      encoder: { type: 'cnn', embedding_dim: 16, num_filters: 32, ngram_filter_sizes: [3] },
    },
  } } } },
}
