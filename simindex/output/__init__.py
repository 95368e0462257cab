"""Results to lines for people, rows for programs, and report files."""
