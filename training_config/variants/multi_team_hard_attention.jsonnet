// Multi-Team with a hard-attention lemma decoder (Wu et al. 2018), which the paper leaves to future work.
(import 'multi_team.jsonnet') + {
  model+: {
    lemma_decoder: {
      type: 'hard_attention',
      hidden_dim: $.sizes.hidden,
      embedding_dim: $.sizes.decoder_input,
      tag_dim: $.sizes.decoder_input,
      dropout: $.dropout,
    },
  },
}
