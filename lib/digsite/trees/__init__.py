"""Trees and spans: text search, syntax queries, diff and history."""
