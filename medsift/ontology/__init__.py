"""Terminologies to one Vocabulary: concepts, names, hierarchy and cross-references."""
