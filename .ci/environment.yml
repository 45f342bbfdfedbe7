name: threadmill-ci
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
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
