"""Making and tuning the model that corrects Latin-script terms."""
