"""What every lesson draws with: boards, marks, drawings and the theme."""
