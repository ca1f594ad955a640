"""Writing one HTML page that needs no other file."""

import base64
import hashlib
import os
from importlib import resources
from typing import Any

from iae_fast.core.wording import shortened
from iae_fast.runtime.files import replacing
from iae_fast.version import __version__


def write_page(path: str | os.PathLike[str], template: str, **content: Any) -> None:
    """Every page takes a `title` and the `command` that made it."""
    import jinja2

    loader = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    environment.filters["shortened"] = shortened
    script = resources.files(__package__).joinpath("tables.js").read_text("utf-8")
    # The page allows only the script that has this hash.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    content |= {"version": __version__, "script": script, "script_digest": digest}
    page = environment.get_template(f"{template}.html.jinja").render(content)
    with replacing(path) as scratch:
        # A file name in the command may hold bytes that are not text.
        scratch.write_text(page, "utf-8", "backslashreplace")
