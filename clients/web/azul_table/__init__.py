"""The files of the web table, as a package so that an install carries them."""
