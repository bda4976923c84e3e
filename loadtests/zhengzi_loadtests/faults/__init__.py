"""Injects faults into servers of its own, on loopback, and checks how they cope."""
