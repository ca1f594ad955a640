"""The manual agrees with the product."""

import re
import subprocess
import sys

import pytest

import iae_fast
from docs.generate import GENERATED, ROOT, TUTORIAL, WITH_TRANSCRIPTS
from docs.reference import SECTIONS
from docs.transcripts import BLOCK, MAKE_LOG, with_fresh_output

PAGES = sorted(str(path.relative_to(ROOT)) for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def text_of(name):
    return (ROOT / name).read_text("utf-8")


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_page_is_up_to_date(name):
    assert text_of(name) == GENERATED[name](), "Run: make docs"


def test_the_reference_covers_every_export():
    listed = {name for names in SECTIONS.values() for name in names}
    assert set(iae_fast.__all__) - listed - set(vars(iae_fast.Model)) == {"__version__"}


@pytest.mark.parametrize("name", [*WITH_TRANSCRIPTS, TUTORIAL])
def test_the_commands_run_and_print_what_is_shown(name, request):
    if name == TUTORIAL:
        request.getfixturevalue("real_data")

    def outline(page):
        """Each line's first word, without digits: figures and near ties differ between processors."""
        return [re.sub(r"[\d.,]+", "", line).split()[:1] for line in "".join(BLOCK.findall(page)).splitlines()]

    assert outline(text_of(name))
    assert outline(with_fresh_output(text_of(name))) == outline(text_of(name)), "Run: make docs"


@pytest.mark.parametrize("name", ["docs/usage.md", "docs/input.md"])
def test_the_python_examples_run(name, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", text_of(name), re.DOTALL)
    assert examples
    subprocess.run([sys.executable, "-c", "\n".join([MAKE_LOG, *examples])], cwd=tmp_path, check=True)


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(name):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(name)):
        target = (ROOT / name).parent / path if path else ROOT / name
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
