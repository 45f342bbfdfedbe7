name: threadmill-ci
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - datasets
  - duckdb-cli
  - golangci-lint
  - ipykernel
  - matplotlib-base
  - mypy
  - nbconvert-core
  - pandas
  - pyarrow
  - pyspark
  - python-duckdb
  - ruff
  - seaweedfs
