"""Building blocks. Sequences lie end to end in one tensor, [tokens, ...], beside their lengths."""
