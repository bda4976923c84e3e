"""Error generation, training, calibration, metrics and term mining."""
