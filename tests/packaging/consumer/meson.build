project('consumer', 'c', 'cpp', 'fortran')
foreach suffix, language : {'c': 'c', 'cc': 'cpp', 'f90': 'fortran'}
  mpi = dependency('mpi', language: language, method: 'config-tool')
  executable('in_' + suffix, 'version.' + suffix, dependencies: mpi)
endforeach
