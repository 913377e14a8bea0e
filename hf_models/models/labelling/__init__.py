"""The one network that labels each word, and all that the tagger and the NER model share."""
