"""Folders of results: writing, opening and exporting them."""
