"""Models that give each word a vector in its context, and what their pretraining shares."""
