"""The page on which one recording's turns are checked and corrected."""

from binshift.views.page.render import audio_link, render_page

__all__ = ["audio_link", "render_page"]
