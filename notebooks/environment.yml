name: threadmill
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11
  - python-duckdb>=1.1
  - pandas
  - matplotlib-base
  - jupyterlab
  - nbconvert-core
