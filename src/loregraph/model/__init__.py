"""Values, the schema, settings and errors. Nothing here does I/O."""
