core_sources = run_command('find', '.', '-name', '*.c', '-not', '-path', './cli/*',
  check: true).stdout().split()
cli_sources = files(run_command('find', 'cli', '-name', '*.c', check: true).stdout().split())
includes = include_directories('.', '../include')

core_library = static_library('sgsmr-core', core_sources,
  include_directories: includes, dependencies: libraries,
  gnu_symbol_visibility: 'hidden', pic: true)
core = declare_dependency(link_with: core_library, include_directories: includes,
  dependencies: libraries)
