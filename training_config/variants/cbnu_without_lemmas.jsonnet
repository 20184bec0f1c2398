// The CBNU tagger without its lemma embeddings. Lemmas still come from the lemmatizer, if one is given.
(import 'cbnu_tagger.jsonnet') + {
  model+: {
    encoder+: { embedders+: { lemma:: null } },
    lemma_decoder: if std.extVar('LEMMATIZER_PATH') != '' then super.lemma_decoder,
  },
}
