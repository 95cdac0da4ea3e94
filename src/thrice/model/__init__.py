"""The shared records. Import from the submodules, so that quick commands load only what they use."""
