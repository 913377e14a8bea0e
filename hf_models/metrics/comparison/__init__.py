"""The arithmetic that compares texts with references. It does without `evaluate`'s slow import."""
