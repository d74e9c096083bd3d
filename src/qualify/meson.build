core_sources += files(
  'admit.c', 'batch.c', 'checkup.c', 'crew.c', 'csv.c', 'digest.c', 'fleet.c', 'folder.c',
  'judge.c', 'judge_health.c', 'judge_identity.c', 'manifest.c', 'oversee.c', 'peers.c', 'plan.c',
  'preview.c', 'row.c', 'stage.c', 'turns.c', 'worker.c',
)
