// The fast recipe with a wider encoder, and a loss that favours the tags.
(import 'fast.jsonnet') + { width:: 128, model+: { lemma_weight: 0.5 } }
