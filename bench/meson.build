foreach name : [
  'accuracy', 'analysis', 'bare-loop', 'payload-rate', 'payload', 'sim-writes',
]
  executable(name, name + '.c', dependencies: core)
endforeach
