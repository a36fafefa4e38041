"""Every patient who meets some criteria, with attrition and evidence, and their export."""
