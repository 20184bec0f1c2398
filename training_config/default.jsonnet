// The best analysis from a treebank alone, in minutes on a CPU.
local variables = import 'lib/variables.libsonnet';

(import 'lib/base.libsonnet') + {
  width:: 160,

  model+: {
    encoder: {
      embedders: {
        affixes: { type: 'affixes', embedding_dim: 48, dropout: 0.1, rare_dropout: 0.5 },
        characters: { type: 'character_cnn', embedding_dim: 24, num_filters: 96, width: 4, character_dropout: 0.03 },
        word: { type: 'word', embedding_dim: 48, dropout_alpha: 1.5, initial_scale: 0, max_words: 30000 },
        [if variables.embeddings != [] then 'external']: { type: 'external', paths: variables.embeddings },
      },
      dataset_embedder: if $.donor_data_paths != [] then { embedding_dim: $.width },
      width: $.width,
      context: { type: 'residual_bilstm', hidden_size: $.width / 2, num_layers: 2, dropout: 0.3 },
      dropout: 0.35,
    },
    tag_decoder: { type: 'bundle', label_smoothing: 0.05 },
    lemma_decoder: {
      type: 'edits',
      embedding_dim: 48,
      encoder_dim: 96,
      hidden_dim: 96,
      dropout: 0.2,
      character_dropout: 0.05,
    },
    frequent_lemma_damping: 0.5,
    search: {
      batch_words: 2000,
      use_lexicon: true,
      bundle_beam: 3,
      bundle_margin: 2.5,
      lemma_beam: 4,
      lemma_margin: 3.5,
      known_lemma_bonus: 4.0,
    },
  },
  data_loader+: { batch_words: 300, min_batches: 40, donor_ratio: 1.0, target_only_fraction: 0.2 },
  length: { steps: 1000, exponent: 0.6 },
  stopping: { keep_last: true },
  export: true,
  trainer+: {
    optimizer+: { lr: 0.016, betas: [0.9, 0.98], weight_decay: 0.15 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 30 },
  },
}
