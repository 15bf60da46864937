"""The study file: its schema, loading, texts and the built-in studies."""
