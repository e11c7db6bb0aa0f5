"""Every text file that has no grammar here: configuration, schemas, build files, templates and other source."""
