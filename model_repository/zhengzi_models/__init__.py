"""The Triton models: configurations and thin Python-backend entry points."""
