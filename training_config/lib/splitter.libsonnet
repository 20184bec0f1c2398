// The stage that learns to split raw text. It is the same Model, and tags pieces of text with where tokens and
// sentences end. Its lemma decoder expands multiword tokens, and is left out if the treebank has none.
(import 'base.libsonnet') + {
  width:: 64,

  type: 'splitter',
  donor_data_paths: [],
  model+: {
    encoder: {
      embedders: {
        affixes: { type: 'affixes', embedding_dim: $.width / 2, dropout: 0.1 },
        word: { type: 'word', embedding_dim: $.width, initial_scale: 0, max_words: 8000 },
      },
      clue_embedder: { embedding_dim: $.width },
      forgetting: { alpha: 1.2, exponent: 0.6 },
      width: $.width,
      context: { type: 'residual_bilstm', hidden_size: $.width / 2, num_layers: 1, dropout: 0.2 },
      dropout: 0.2,
    },
    tag_decoder: { type: 'bundle' },
    lemma_decoder: {
      type: 'window_edits',
      character_dim: 12,
      width: 5,
      embedding_dim: 16,
      encoder_dim: 32,
      hidden_dim: 48,
      dropout: 0.1,
      character_dropout: 0.02,
    },
    search: { lemma_beam: 4, lemma_margin: 4.0, grounded_lemmas: false },
  },
  data_loader+: { batch_words: 500, min_batches: 20 },
  length: { steps: 550, exponent: 0.5 },
  stopping: { keep_last: true },
  export: true,
  trainer+: {
    optimizer+: {
      lr: 0.02,
      betas: [0.9, 0.98],
      weight_decay: 0.1,
      parameter_groups: [[['^encoder\\..*\\._(prefixes|suffixes|table)\\.weight'], { lr_scale: 0.4, weight_decay: 0.3 }]],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 20 },
  },
}
