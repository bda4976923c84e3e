"""Chinese spelling correction."""
