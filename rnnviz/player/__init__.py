"""What the lecture player in `static/lecture/` is given: its page, and a lecture as JSON."""
