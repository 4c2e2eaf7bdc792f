"""Audits of a table, ours or anyone's."""
