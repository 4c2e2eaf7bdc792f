"""Self-contained HTML pages: on an output, on one result, and for a reviewer."""

from scrubline.provenance.report.pages import render, render_report, render_result

__all__ = ["render", "render_report", "render_result"]
