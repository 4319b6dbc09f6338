format_version: '2.0'
input_files: ring.c
properties:
  - property_file: unreach-call.prp
    expected_verdict: true
  - property_file: valid-memsafety.prp
    expected_verdict: false
    subproperty: valid-memtrack
options:
  language: C
  data_model: ILP32
