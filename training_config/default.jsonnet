// The best analysis from a treebank alone, in minutes on a CPU.
local variables = import 'lib/variables.libsonnet';

(import 'lib/base.libsonnet') + {
  width:: 96,
  lemma_optimizer:: { lr_scale: 0.5, weight_decay: 0.3 },

  dictionary_paths: variables.dictionaries,
  stages+: { splitter: import 'lib/splitter.libsonnet' },
  model+: {
    encoder: {
      embedders: {
        affixes: { type: 'affixes', embedding_dim: 48, dropout: 0.1 },
        characters: { type: 'character_cnn', embedding_dim: 16, num_filters: 48, width: 4, character_dropout: 0.03 },
        word: { type: 'word', embedding_dim: 48, initial_scale: 0, max_words: 30000 },
        [if variables.embeddings != [] then 'external']: { type: 'external', paths: variables.embeddings },
      },
      forgetting: { alpha: 1.0, word_alpha: 1.8, exponent: 0.6 },
      dataset_embedder: if $.donor_data_paths + $.dictionary_paths != [] then { embedding_dim: $.width },
      clue_embedder: { embedding_dim: $.width },
      width: $.width,
      context: { type: 'residual_bilstm', hidden_size: $.width / 2, num_layers: 1, dropout: 0.3 },
      dropout: 0.3,
    },
    tag_decoder: { type: 'bundle', label_smoothing: 0.05 },
    lemma_decoder: {
      type: 'window_edits',
      character_dim: 16,
      width: 7,
      embedding_dim: 32,
      encoder_dim: 64,
      hidden_dim: 64,
      dropout: 0.2,
      character_dropout: 0.05,
      label_smoothing: 0.02,
    },
    frequent_lemma_damping: 0.5,
    search: {
      batch_words: 2000,
      caseless_rate: 0.1,
      use_lexicon: true,
      bundle_beam: 3,
      bundle_margin: 2.0,
      lemma_beam: 3,
      lemma_margin: 3.0,
      known_lemma_bonus: 4.0,
    },
  },
  data_loader+: { batch_words: 300, min_batches: 40, donor_ratio: 1.0, target_only_fraction: 0.2 },
  length: { steps: 1000, exponent: 0.6 },
  stopping: { keep_last: true },
  export: true,
  trainer+: {
    optimizer+: {
      lr: 0.016,
      betas: [0.9, 0.98],
      weight_decay: 0.15,
      parameter_groups: [
        // With full steps, the tables of words and affixes learn rare words by heart.
        [['^encoder\\..*\\._(prefixes|suffixes|table)\\.weight'], { lr_scale: 0.3, weight_decay: 0.5 }],
        [['^lemma_decoder\\.'], $.lemma_optimizer],
      ],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 30 },
  },
}
