"""The compiled algorithms, in a folder for each subject. docs/design.md has the map."""
