data = get_option('datadir')

install_data('completion/sgsmr.bash', rename: 'sgsmr',
  install_dir: data / 'bash-completion/completions')
install_data('completion/_sgsmr', install_dir: data / 'zsh/vendor-completions')
install_subdir('../profiles', install_dir: data / 'sgsmr')
install_subdir('../schemas', install_dir: data / 'sgsmr')

if find_program('scdoc', required: false).found() and meson.can_run_host_binaries()
  foreach page : ['sgsmr.1', 'sgsmr-formats.5']
    custom_target(page, input: '../docs/man' / page + '.scd', output: page, capture: true,
      command: [files('../scripts/make-manual'), '@INPUT@', program],
      install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[1])
  endforeach
endif
