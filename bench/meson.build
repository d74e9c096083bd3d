foreach source : run_command('find', '.', '-maxdepth', '1', '-name', '*.c', check: true).stdout().split()
  executable(import('fs').stem(source), source, dependencies: core)
endforeach
