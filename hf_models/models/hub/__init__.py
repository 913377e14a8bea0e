"""Running and tuning transformers' own encoders: any length, little padding, every core."""
