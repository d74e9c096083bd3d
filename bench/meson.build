foreach name : [
  'accuracy', 'analysis', 'bare-loop', 'payload-rate', 'sim-writes',
]
  executable(name, name + '.c', dependencies: core)
endforeach
