// Multi-Team at a size that suits a laptop CPU.
(import 'multi_team.jsonnet') + (import 'lib/multi_team_small.libsonnet')
