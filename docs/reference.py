"""The reference pages: the Python API from its docstrings, and the default method's features from their tables."""

import inspect
import re
import textwrap

import iae_fast
from iae_kernels.plus.columns import CANDIDATE, QUERY
from iae_kernels.plus.size.columns import SIZE

NOTICE = "<!-- Written by `make docs` from {}. Edit those, not this file. -->"
SECTIONS = {
    "Models": ["fit", "load", "Model", "Settings", "Evaluation"],
    "Logs": ["prepare", "ReadOptions", "split_log", "Split", "profile_log", "Profile", "dataset_tables", "simulate"],
    "Backtests": ["backtest", "Backtest", "write_backtest_report"],
    "Comparing methods": ["Parts", "compare", "Comparison", "sweep", "Sweep", "write_report"],
    "Errors": ["IaeError", "InputError", "ModelFileError", "TrainingError"],
}
API_OPENING = """# Python API

Everything on this page is imported from `iae_fast`, and `iae_fast.__version__` names the release. Each question is a
method of a model and also a function that takes the model first, so `model.rank("ann")` and
`iae_fast.rank(model, "ann")` are the same call."""
FEATURES_OPENING = """# Features of the default method

These are the inputs of the networks that [How it works](how-it-works.md#the-default-method) describes. The **given
users** are the query's source and its adopters so far. A **neighbour** is a past cascade that holds one of them, and a
**candidate** is a user who might be ranked. The re-ranker reads the features of a candidate, whose ages are counted in
events of the log, and those of a query. The size model reads the features of a forecast."""


def api_page():
    parts = [NOTICE.format("the docstrings"), API_OPENING]
    for title, names in SECTIONS.items():
        parts.append(f"## {title}")
        for name in names:
            export = getattr(iae_fast, name)
            parts += _entry(name, export)
            for attribute in vars(export) if inspect.isclass(export) else ():
                member = getattr(export, attribute, None)
                if callable(member) and member.__doc__ and not attribute.startswith("_"):
                    parts += _entry(f"{name}.{attribute}", member)
    return "\n\n".join(parts) + "\n"


def _entry(name, export):
    yield f"### `{name}`"
    docstring = inspect.getdoc(export)
    if inspect.isroutine(export) or "\nArgs:" in docstring:
        yield _code(textwrap.fill(f"{name}({', '.join(_parameters(export))})", 116, subsequent_indent="    "))
    for paragraph in docstring.split("\n\n"):
        heading, _, body = paragraph.partition(":\n")
        body = textwrap.dedent(body)
        if heading in ("Args", "Attributes", "Raises"):
            yield {"Args": "Arguments:"}.get(heading, f"{heading}:")
            yield re.sub(r"^(\w+):", r"- `\1`:", body, flags=re.MULTILINE).replace("\n    ", "\n  ")
        elif heading == "Example":
            yield _code(body.replace("  # doctest: +SKIP", ""), "pycon")
        else:
            yield f"Returns: {body}" if heading == "Returns" else paragraph


def _parameters(function):
    by_keyword = False
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind == parameter.KEYWORD_ONLY and not by_keyword:
            by_keyword = True
            yield "*"
        if parameter.default is parameter.empty:
            yield from [parameter.name] * (parameter.name != "self")
        elif isinstance(parameter.default, iae_fast.ReadOptions | iae_fast.Settings):
            yield f"{parameter.name}={type(parameter.default).__name__}()"
        else:
            yield f"{parameter.name}={parameter.default!r}"


def _code(text, language="text"):
    return f"```{language}\n{text}\n```"


def features_page():
    parts = [NOTICE.format("the tables in the two columns.py of kernels/iae_kernels/plus"), FEATURES_OPENING]
    for table in (CANDIDATE, QUERY, SIZE):
        parts.append(f"## The {len(table.column_of)} features of a {table.name}")
        for group in table.groups:
            rows = [f"| `{feature.name}` | {feature.about} |" for feature in group.features]
            parts += [f"### {group.name.capitalize()}", textwrap.fill(group.about, 120)]
            parts.append("\n".join(["| feature | meaning |", "| --- | --- |", *rows]))
    return "\n\n".join(parts) + "\n"
