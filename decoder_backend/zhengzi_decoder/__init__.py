"""Text in, edits out: segmenting, features, dictionaries and beam search."""
