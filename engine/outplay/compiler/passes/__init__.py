"""Rewritings of the intermediate form, which make it quicker and change no answer."""
