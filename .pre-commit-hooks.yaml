- id: thrice-validate
  name: thrice validate
  description: Checks skills, drafts and provenance.
  # Not `language: python`, which would use the Python that runs pre-commit, however old.
  entry: scripts/pre-commit-validate
  language: script
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
  pass_filenames: false
  # Deleting a PROVENANCE.md is an error too, and pre-commit matches no deleted file.
  always_run: true
