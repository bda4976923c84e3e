"""The `corrector` model: texts in, edits out."""
