"""Runs the exported graphs with ONNX Runtime."""
