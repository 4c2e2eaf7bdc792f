"""The built-in name tagger. `recipes/tagger` trains it, on the features that `words` computes."""
