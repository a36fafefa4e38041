"""One module for each part of the site, with its pages and the JSON routes that say the same."""
