"""Latency and throughput by every route, beside pycorrector and bare BERT."""
