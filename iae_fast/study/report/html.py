"""Writing one HTML page that needs no other file."""

import base64
import os
from typing import Any

from iae_fast.runtime.extras import require_extra
from iae_fast.runtime.files import replacing
from iae_fast.version import __version__


def check_report_extra() -> None:
    require_extra("report", "A report")


def write_page(path: str | os.PathLike[str], template: str, **content: Any) -> None:
    """Every page takes a `title` and the `command` that made it."""
    import jinja2

    loader = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    page = environment.get_template(f"{template}.html.jinja").render(version=__version__, **content)
    with replacing(path) as scratch:
        # A file name in the command may hold bytes that are not text.
        scratch.write_text(page, "utf-8", "backslashreplace")
