// The environment variables that recipes read. Paths in a list are separated by commas or colons or,
// if a path holds one of those, each is followed by a line break. The colon in C:\ separates nothing.
local after_colon(paths, part) =
  local last = std.length(paths) - 1;
  local follows_drive = last >= 0 && std.length(paths[last]) == 1 && std.member(['\\', '/'], std.substr(part, 0, 1));
  if follows_drive then paths[:last] + [paths[last] + ':' + part] else paths + [part];
local paths(text) =
  if std.member(text, '\n') then std.split(text, '\n')
  else std.flatMap(function(item) std.foldl(after_colon, std.split(item, ':'), []), std.split(text, ','));
local list(name) = [path for path in paths(std.extVar(name)) if path != ''];
local required(name, what) =
  if std.extVar(name) != '' then std.extVar(name) else error 'this config needs %s: set %s.' % [what, name];

{
  train: required('TRAIN_PATH', 'a training file'),
  dev: if std.extVar('DEV_PATH') != '' then std.extVar('DEV_PATH'),
  donors: list('DONOR_PATHS'),
  dictionaries: list('DICTIONARY_PATHS'),
  texts: if list('TEXT_PATHS') != [] then list('TEXT_PATHS') else error 'this config needs plain text: use --text, or set TEXT_PATHS.',
  teacher: if std.extVar('TEACHER_PATH') != '' then std.extVar('TEACHER_PATH'),
  embeddings: list('EMBEDDINGS_PATH'),
  lemmatizer: required('LEMMATIZER_PATH', 'a trained cbnu_lemmatizer'),
  transformer: if std.extVar('TRANSFORMER') != '' then std.extVar('TRANSFORMER') else 'FacebookAI/xlm-roberta-base',
  has_gpu: std.extVar('NUM_GPUS') != '0',
  required_donors: if self.donors != [] then self.donors else error 'this config needs a donor: use --with, or set DONOR_PATHS.',
  required_embeddings:
    if self.embeddings != [] then self.embeddings else error 'this config needs embeddings: use --embeddings, or set EMBEDDINGS_PATH.',
}
