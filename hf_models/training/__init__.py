"""Training any task with the transformers Trainer."""
