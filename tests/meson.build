cmocka = dependency('cmocka', required: false)
if not cmocka.found()
  subdir_done()
endif
fs = import('fs')

support_sources = run_command('find', 'support', '-name', '*.c', check: true).stdout().split()
support = declare_dependency(
  link_with: static_library('test-support', support_sources, dependencies: [core, cmocka]),
  include_directories: '.', dependencies: [core, cmocka])

foreach source : run_command('find', 'unit', '-name', 'test_*.c', check: true).stdout().split()
  name = source.replace('unit/', '').replace('/test_', '-').replace('.c', '')
  test(name, executable('test-' + name, source, dependencies: support), suite: 'unit', timeout: 300)
endforeach

foreach source : run_command('find', 'preload', '-name', '*.c', check: true).stdout().split()
  shared_module(fs.stem(source), source, name_prefix: '', dependencies: [core, dependency('dl')])
endforeach

subdir('fuzz')
subdir('faults')
