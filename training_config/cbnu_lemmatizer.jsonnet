// The CBNU pipeline's first stage (Shadikhodjaev and Lee 2019): a character transformer that sees one word at a time.
(import 'lib/base.libsonnet') + {
  transformer_tiny:: { num_layers: 2, feedforward_hidden_dim: 512, num_attention_heads: 4, dropout_prob: 0.1 },
  width:: 128,

  model+: {
    lemma_decoder: {
      type: 'sequence',
      word_encoder: {
        encoder: $.transformer_tiny { type: 'pytorch_transformer', input_dim: $.width, positional_encoding: 'sinusoidal' },
      },
      decoder_net: $.transformer_tiny {
        type: 'stacked_self_attention',
        decoding_dim: $.width,
        target_embedding_dim: $.width,
        residual_dropout_prob: 0.1,
        positional_encoding_max_steps: 200,
      },
      share_embeddings: true,
      label_smoothing: 0.1,
    },
    synthetic_stem_rate: 0.3,
    search: { lemma_beam: 4, lemma_margin: 3.0, min_lemma_probability: 0.02, fold: false, recase: false, grounded_lemmas: false },
  },
  data_loader+: { batch_words: 500, min_batches: 100 },
  stopping: { patience_steps: 5000 },
  trainer+: {
    num_epochs: 1000,
    optimizer+: { betas: [0.9, 0.98] },
    learning_rate_scheduler: { type: 'noam', model_size: $.width, warmup_steps: 400, factor: 0.5 },
    moving_average: { type: 'exponential', decay: 0.995 },
  },
}
