"""Every patient who meets some criteria, with attrition and evidence; their export; saved definitions."""
