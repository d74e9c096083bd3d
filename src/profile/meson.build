core_sources += files(
  'annotate.c', 'catalogue.c', 'check.c', 'compare.c', 'figures.c', 'judge.c', 'learn.c',
  'library.c', 'model_list.c', 'model_name.c', 'range.c', 'read.c', 'recording.c', 'write.c',
)
