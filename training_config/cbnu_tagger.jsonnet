// The CBNU pipeline's second stage (Shadikhodjaev and Lee 2019). Its archive holds the lemmatizer too.
local variables = import 'lib/variables.libsonnet';

(import 'lib/base.libsonnet') + {
  // The paper's vectors have 100 dimensions, or 300 where they come from fastText.
  local kinds = std.set(std.map(std.native('embeddings_kind'), variables.embeddings)),
  width:: if std.setDiff(kinds, ['word2vec']) == ['fasttext'] then 300 else 100,
  dropout:: 0.4,

  model+: {
    encoder: {
      embedders: {
        [if variables.embeddings != [] then 'pretrained']: { type: 'external', paths: variables.embeddings },
        word: { type: 'word', embedding_dim: $.width },
        characters: {
          type: 'character_attention',
          encoder: { type: 'lstm', input_size: 64, hidden_size: $.width },
          character_dropout: 0.05,
        },
        lemma: { type: 'lemma', embedding_dim: $.width, dropout: 0.5 },
      },
      forgetting: { alpha: 2 },
      dataset_embedder: if $.donor_data_paths != [] then { embedding_dim: $.width },
      width: $.width,
      context: { type: 'residual_bilstm', hidden_size: $.width, num_layers: 3, dropout: $.dropout },
      dropout: $.dropout,
    },
    tag_decoder: { type: 'biaffine', hidden_dim: $.width, dropout: $.dropout },
    lemma_decoder: { type: 'pretrained', path: variables.lemmatizer },
    search: (import 'cbnu_lemmatizer.jsonnet').model.search,
  },
  data_loader+: { batch_words: 500, min_batches: 100 },
  stopping: { patience_steps: 5000 },
  trainer+: {
    num_epochs: 1000,
    optimizer+: { lr: 0.003, betas: [0.9, 0.9] },
    moving_average: { type: 'exponential', decay: 0.995 },
  },
}
