"""The files and objects that conversations come in. Each is recognised by its content."""
