// CBNU in the other order, which the paper leaves to future work: the transformer lemmatizer reads the predicted tags.
(import 'cbnu_without_lemmas.jsonnet') + {
  model+: { lemma_decoder: (import 'cbnu_lemmatizer.jsonnet').model.lemma_decoder { tag_dim: 32, share_embeddings: false } },
  trainer+: { optimizer+: { lr: 0.001 } },
}
