"""Terminologies to one vocabulary: concepts, names, hierarchy and cross-references."""
