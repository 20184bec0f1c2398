// Multi-Team with a weighted loss, which the paper leaves to future work.
(import 'multi_team.jsonnet') + { model+: { tag_weight: 1.0, lemma_weight: 0.5 } }
