"""What a study is asked to run."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args

from iae_fast.errors import bad_argument
from iae_fast.methods import METHODS, find_method
from iae_fast.runtime.arguments import check_choice, check_type, whole_number
from iae_fast.settings import MAX_SEED, METHOD_SETTINGS, Settings, Task, UserTask

TASKS: tuple[Task, ...] = get_args(Task)
USER_TASKS: tuple[UserTask, ...] = get_args(UserTask)
MAX_SEEDS = 1000


def chosen_names(parameter: str, names: str | Iterable[str], choices: tuple[str, ...]) -> list[str]:
    """One name or several, each once."""
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    for name in listed:
        check_choice(parameter, name, choices)
    return list(dict.fromkeys(listed))


def check_request(methods: str | Iterable[str], tasks: str | Iterable[str], seeds: int, fixed: Settings) -> None:
    chosen_names("methods", methods, METHODS)
    if not chosen_names("tasks", tasks, TASKS):
        raise bad_argument("tasks", f"needs at least one of {', '.join(TASKS)}.")
    check_type("fixed", fixed, Settings)
    whole_number("seed", fixed.seed, 0, MAX_SEED + 1 - whole_number("seeds", seeds, 1, MAX_SEEDS))


def settings_for(method: str, fixed: Settings) -> Settings:
    """Those of the fixed settings that the method has."""
    lacking: dict[str, Any] = dict.fromkeys(set(METHOD_SETTINGS) - find_method(method).defaults.keys())
    return replace(fixed, method=method, **lacking)
