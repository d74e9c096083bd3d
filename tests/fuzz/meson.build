targets = files(
  'targets/ata_logs.c', 'targets/batch.c', 'targets/capture.c', 'targets/device_name.c',
  'targets/identify.c', 'targets/log.c', 'targets/manifest.c', 'targets/plan.c',
  'targets/profile.c', 'targets/resume.c', 'targets/sas_logs.c', 'targets/sct.c',
  'targets/sense.c', 'targets/sim_state.c', 'targets/smart.c', 'targets/trace.c', 'targets/vpd.c',
)
harness = files(
  'harness/answers.c', 'harness/files.c', 'harness/mutate.c', 'harness/product.c',
  'harness/target.c',
)

# No input may reach a drive of this host: harness/target.c ends the process in place of these.
fuzzing = declare_dependency(
  link_whole: static_library('fuzz-targets', targets, harness,
    dependencies: support.partial_dependency(compile_args: true, includes: true)),
  link_args: ['-Wl,--wrap=drive_open_node,--wrap=drive_open_serial,--wrap=survey_open'],
  dependencies: support)

replay = executable('replay', 'replay.c', dependencies: fuzzing)
foreach source : targets
  name = import('fs').stem(source)
  test('fuzz-' + name, replay, args: [name, meson.current_source_dir() / 'findings' / name],
    env: test_env, timeout: 300)
endforeach

# scripts/fuzz builds this one, with clang.
executable('fuzzer', 'libfuzzer.c', dependencies: fuzzing, link_args: '-fsanitize=fuzzer',
  build_by_default: false)
