"""Words for the reader: the Markdown format of guides and lectures, and the glossary."""
