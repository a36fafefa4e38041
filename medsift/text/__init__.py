"""Characters to tokens with offsets."""
