"""Optional dependencies."""

from importlib import import_module

from iae_fast.errors import IaeError

_EXTRAS = {
    "cluster": ("Dask", ["distributed"]),
    "excel": ("python-calamine and XlsxWriter", ["python_calamine", "xlsxwriter"]),
    "neural": ("PyTorch", ["torch"]),
}


def require_extra(extra: str, needed_by: str) -> None:
    """Import the modules of one of the package's extras, or say how to install them."""
    title, modules = _EXTRAS[extra]
    try:
        for module in modules:
            import_module(module)
    except ImportError as error:
        raise IaeError(f'{needed_by} needs {title}. In a clone of iae-fast, run: pip install ".[{extra}]"') from error
