"""Plays refereed games in supervised workers, on this machine or on Dask."""
