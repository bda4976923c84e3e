"""The models that Triton serves: their configurations, and the Python behind each model.py."""
