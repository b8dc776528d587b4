"""Plots, tables and the page for one recording."""
