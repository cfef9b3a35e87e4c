"""From a file to a `Dataset`. `files` chooses the reader."""
