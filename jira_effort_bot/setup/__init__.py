"""Discovery of boards and fields, and the checks of a set-up."""
