"""Launching and supervising Triton."""
