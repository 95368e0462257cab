"""Results to tables, report files and the cleaned corpus."""
