"""Components: from a Doc to records, and from predictions to a Doc."""
