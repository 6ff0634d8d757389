version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - misspell
    - unconvert
    - wastedassign
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
