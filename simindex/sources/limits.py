"""Limits on input, all far above real use. docs/inputs.md lists them."""

MIB = 1 << 20

TEXT_BYTES = 256 * MIB  # one text file, or one record
FILE_BYTES = 1024 * MIB  # a file that is parsed whole: PDF, DOCX, a JSON array, an archive in an archive
PAGE_BYTES = 32 * MIB  # one web page
UNPACKED_BYTES = 1024 * MIB  # what any compressed file may unpack to ...
UNPACKED_RATIO = 200  # ... or this many times its size, if that is more
NESTING = 4  # archives and compression inside each other
