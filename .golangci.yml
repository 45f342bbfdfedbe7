version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Word lists in other languages look like misspelled English.
      - linters: [misspell]
        path: (internal/(dates|hints|posts|nav|gate|lang)|datasets)/
formatters:
  enable: [gofmt]
