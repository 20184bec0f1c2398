// Multi-Team (Üstün et al. 2019), with the sizes of the paper's Table 2.
// Donors bring dataset embeddings (+D), and external embeddings initialise the learned ones (+E).
local variables = import 'lib/variables.libsonnet';

(import 'lib/base.libsonnet') + {
  sizes:: { character: 128, word: 256, dataset: 32, hidden: 1024, decoder_input: 128, key: 256 },
  dropout:: 0.25,
  teacher_forcing:: 0.5,
  embeddings:: variables.embeddings,

  local bi_gru = { type: 'gru', hidden_size: $.sizes.hidden / 2, bidirectional: true },
  local decoder_net = {
    type: 'multi_team',
    decoding_dim: $.sizes.hidden,
    target_embedding_dim: $.sizes.decoder_input,
    character_attention: { type: 'bilinear', vector_dim: $.sizes.hidden, matrix_dim: $.sizes.hidden },
    dropout: $.dropout,
  },

  max_words: 250000,
  model+: {
    encoder: {
      word_encoder: { encoder: bi_gru { input_size: $.sizes.character } },
      embedders: {
        word:
          if $.embeddings == [] then { type: 'word', embedding_dim: $.sizes.word }
          else { type: 'external', paths: $.embeddings, trainable: true },
      },
      forgetting: { alpha: 0.25 },
      dataset_embedder: if $.donor_data_paths != [] then { embedding_dim: $.sizes.dataset },
      context: bi_gru,
      dropout: $.dropout,
    },
    tag_decoder: {
      type: 'sequence',
      decoder_net: decoder_net {
        key_dim: $.sizes.key,
        sentence_attention: { type: 'additive_on_keys', vector_dim: $.sizes.hidden, key_dim: $.sizes.key },
      },
      teacher_forcing: $.teacher_forcing,
    },
    lemma_decoder: {
      type: 'sequence',
      // The encoded tags stand beside each character's embedding.
      tag_dim: $.sizes.decoder_input,
      decoder_net: decoder_net { target_embedding_dim: 2 * $.sizes.decoder_input },
      teacher_forcing: $.teacher_forcing,
    },
    gold_tag_rate: $.teacher_forcing,
    search: { batch_words: 1000, min_lemma_probability: 0.02, fold: false, recase: false, grounded_lemmas: false },
  },
  data_loader+: { batch_words: 1000, min_batches: 30, repeat: false },
  stopping: { min_epochs: 100 },
  trainer+: { num_epochs: 1000, patience: 4, optimizer+: { lr: 0.001 }, checkpointer+: { min_seconds: 60 } },
}
