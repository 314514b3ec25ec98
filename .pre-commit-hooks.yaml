- id: forgeplan-lint
  name: forgeplan-lsp lint
  description: Report every diagnostic in the Forgeplan workspace, and fail on errors.
  entry: forgeplan-lsp lint
  language: python
  always_run: true  # a `files` pattern never sees deleted files
  pass_filenames: false  # a change to one file can affect any other
