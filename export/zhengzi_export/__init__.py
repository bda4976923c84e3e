"""The torch network, its checkpoints and their export to ONNX."""
