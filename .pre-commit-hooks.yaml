- id: thrice-validate
  name: thrice validate
  description: Checks skills, drafts and provenance.
  entry: thrice validate
  language: python
  pass_filenames: false
  # Deleting a PROVENANCE.md is an error too, and pre-commit matches no deleted file.
  always_run: true
