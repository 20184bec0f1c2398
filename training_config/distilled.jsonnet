// A network of `default`'s size, which also learns from plain text that a slower teacher has labelled.
local variables = import 'lib/variables.libsonnet';

(import 'default.jsonnet') + {
  text_paths: variables.texts,
  teacher_path: variables.teacher,
  stages+: {
    teacher: if variables.teacher == null then import 'accurate.jsonnet',
    splitter+: { after: ['teacher'], shares: ['text_paths', 'teacher_path', 'max_text_words'] },
  },
  model+: { encoder+: { dataset_embedder: { embedding_dim: $.width } } },
  data_loader+: { donor_ratio: 6.0, target_only_fraction: 0.1 },
}
