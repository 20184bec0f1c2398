(import 'multi_team_transformer.jsonnet') + (import 'lib/multi_team_small.libsonnet') + { donor_data_paths: [] }
