import pytest

from iae_fast import ReadOptions, errors, prepare
from iae_fast.cli.flags import as_flag
from iae_fast.errors import InputError
from iae_fast.read.log import read
from tests.read import naive


@pytest.fixture(autouse=True)
def messages_name_flags(monkeypatch):
    """These tests read messages as the command line words them."""
    monkeypatch.setattr(errors, "_spelling", as_flag)


@pytest.fixture
def save(tmp_path):
    """Write text or bytes exactly as given, and return the path."""

    def write(content, name="log.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def load(save):
    """The prepared rows of a file's content."""
    return lambda content, **options: naive.rows(prepare(save(content), ReadOptions(**options)))


@pytest.fixture
def summarise(save):
    return lambda content, **options: read(save(content), ReadOptions(**options)).summary


@pytest.fixture
def refusal(load):
    """The message with which a file's content is refused."""

    def message(content, **options):
        with pytest.raises(InputError) as caught:
            load(content, **options)
        return str(caught.value)

    return message
