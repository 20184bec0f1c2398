// The CBNU pipeline (Shadikhodjaev and Lee 2019): a lemmatizer, and then a tagger that reads its lemmas.
(import 'cbnu_tagger.jsonnet') + {
  stages+: {
    lemmatizer: (import 'cbnu_lemmatizer.jsonnet') + {
      shares: ['donor_data_paths', 'max_donor_words', 'data_loader', 'stopping', 'trainer.num_epochs', 'distributed'],
    },
  },
  model+: { lemma_decoder: { type: 'pretrained', stage: 'lemmatizer' } },
}
