"""Reports as HTML files that work offline and print."""
