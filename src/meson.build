core_sources = run_command('find', '.', '-name', '*.c', '-not', '-path', './cli/*',
  check: true).stdout().split()
cli_sources = files(run_command('find', 'cli', '-name', '*.c', check: true).stdout().split())
public_sources = files('api/public_drive.c', 'api/public_probe.c', 'api/public_result.c')
includes = include_directories('.', '../include')

# Always stale, so that a file dropped into profiles/ is built in with no list to edit. The
# captured output is rewritten only when it changes.
embedded = custom_target('embedded', output: 'embedded_files.c', capture: true,
  command: [files('../scripts/embed'), meson.project_source_root() / 'profiles'],
  build_always_stale: true)

core_library = static_library('sgsmr-core', core_sources, embedded,
  include_directories: includes, dependencies: libraries,
  gnu_symbol_visibility: 'hidden', pic: true)
core = declare_dependency(link_with: core_library, include_directories: includes,
  dependencies: libraries)
