"""What a server does for many visitors at once, short of drawing: no Streamlit here."""
