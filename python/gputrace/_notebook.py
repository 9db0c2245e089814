"""The HTML that a notebook shows for a trace or a diff."""

import html

# A page is saved in the notebook's own file, and takes about 6 bytes an entry.
MOST_ENTRIES_SHOWN = 500_000


def preformatted(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def framed(page: str) -> str:
    """A whole page, in a frame that keeps its scripts and styles apart from the notebook's."""
    # Without a base, its links would open the notebook.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    style = "width: 100%; height: 640px; border: 0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
