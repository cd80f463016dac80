"""The only Streamlit code in the package. A page describes a lesson, and `frame.show` does the rest."""
