"""The `mlai-lite` command: hand out the labs, build them, and export their figures and slides."""
