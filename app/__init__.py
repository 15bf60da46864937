"""The Flask application, its storage and its commands: everything that does I/O."""
