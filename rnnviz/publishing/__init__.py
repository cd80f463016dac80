"""A lecture, or every lesson's guide, as a static site that needs no Python. docs/publishing.md describes it."""
