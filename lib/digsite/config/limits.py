"""The limits of docs/limits.md. Past one, digsite refuses; it never judges part of the data."""

FILE_BYTES = 64 * 2**20
MATCHES = 1_000_000
ARCHIVE_BYTES = 1024 * 2**20
ARCHIVE_MEMBERS = 200_000
PROBE_OUTPUT_BYTES = 2**20
BACKLOG_ROWS = 50_000
DOCUMENT_BYTES = 16 * 2**20
CACHE_BYTES = 4096 * 2**20
NOTEBOOK_OUTPUT_BYTES = 64 * 2**20
