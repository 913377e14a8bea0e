"""What the n-gram and the neural language model share."""
