"""Entrants: their folders and builds."""
