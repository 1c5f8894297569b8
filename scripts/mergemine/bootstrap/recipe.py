"""A recipe: what an environment needs, before any version is chosen."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Recipe:
    """docs/recipes.md explains each field. Those that a user gives win over those that we work out."""

    # pydantic checks users' recipes against this class, and per-PR jobs need not import it.
    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}  # noqa: RUF012

    language: str = ""
    directory: str = ""
    toolchain: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    build_dependencies: list[str] = field(default_factory=list)
    install: str = ""
    build_inputs: list[str] = field(default_factory=list)
    runner: str = ""
    test_args: list[str] = field(default_factory=list)
    run_from: str = ""
    test_command: str = ""
    canary: str = ""
    env: dict[str, str] = field(default_factory=dict)
    test_paths: list[str] = field(default_factory=list)
    source_paths: list[str] = field(default_factory=list)
