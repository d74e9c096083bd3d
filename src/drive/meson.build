core_sources += files(
  'ata.c', 'attach.c', 'claim.c', 'custody.c', 'drive.c', 'gate.c', 'glitch.c', 'identity.c',
  'identity_full.c', 'identity_pages.c', 'identity_state.c', 'io.c', 'settings.c', 'survey.c',
  'wake.c', 'capture/anonymize.c', 'capture/fetch.c', 'capture/open.c', 'capture/save.c',
  'health/assess.c', 'health/assess_faults.c', 'health/assess_life.c', 'health/describe.c',
  'health/describe_ata_logs.c', 'health/describe_scsi.c', 'health/describe_sct.c',
  'health/describe_smart.c', 'health/describe_statistics.c', 'health/read.c', 'health/readings.c',
  'health/readings_ata.c', 'health/self_test.c',
)
