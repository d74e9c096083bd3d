core_sources += files(
  'block.c', 'disk.c', 'link.c', 'remarks.c', 'signatures.c', 'sysfs.c', 'use.c',
)
