(import 'multi_team_plain.jsonnet') + (import 'lib/multi_team_small.libsonnet') + { max_donor_words: 10000 }
