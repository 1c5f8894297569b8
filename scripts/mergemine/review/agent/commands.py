"""The reviewer's subcommands. Every `mergemine` command loads this, so it imports the rest late."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

_OPTIONS = {
    "model": "litellm's provider/model",
    "effort": "the model's reasoning effort, such as low or high",
    "breadth": "narrow, normal or wide: how many passes, and how much each reports (normal)",
    "max-seconds": "the deadline (780)",
    "max-dollars": "the budget for one review (20)",
}


def add_commands(commands: Any) -> None:
    review = commands.add_parser(
        "review-agent",
        help="review a local branch, or one PR under ReviewBench's contract",
        description="Reviews the commits of a branch. With RB_OUT set, it follows ReviewBench's contract "
        "instead. Each setting may also come from RB_CONFIG_<NAME>. See docs/reviewer.md.",
    )
    review.set_defaults(act=_review)
    review.add_argument("--repo", type=Path, default=Path(), metavar="DIR", help="the repository (this one)")
    review.add_argument("--base", metavar="REF", help="what it will be merged into (the default branch)")
    review.add_argument("--head", metavar="REF", default="HEAD", help="the branch to review (HEAD)")
    review.add_argument("--json", action="store_true", help="print the findings as JSON")
    review.add_argument("--endpoint", metavar="URL", help="the model's API (RB_MODEL_BASE_URL)")

    image = commands.add_parser("review-image", help="build the reviewer's image")
    image.set_defaults(act=_image)
    image.add_argument("tag", metavar="TAG")
    image.add_argument("--base-image", metavar="IMAGE", help="Debian 12 or later (debian:bookworm-slim)")

    manifest = commands.add_parser("review-manifest", help="write a ReviewBench manifest for a pushed image")
    manifest.set_defaults(act=_manifest)
    manifest.add_argument("image", metavar="IMAGE", help="with its digest, or a tag that Docker has pushed")
    manifest.add_argument("--name", default="mergemine", help="the agent's name (mergemine)")
    manifest.add_argument("--contact", action="append", required=True, metavar="USER", help="a GitHub user")
    manifest.add_argument("--endpoint", required=True, metavar="URL", help="the model's API")
    manifest.add_argument("--secret", action="append", metavar="NAME", help="the key's variable")
    manifest.add_argument("--private", action="store_true", help="the image is not public")
    manifest.add_argument("--folder", type=Path, default=Path("agents"), help="where NAME.json goes (agents)")
    for command in (review, manifest):
        for name, meaning in _OPTIONS.items():
            command.add_argument(f"--{name}", help=meaning)


def _given(arguments: argparse.Namespace) -> dict[str, str]:
    values = {name: getattr(arguments, name.replace("-", "_")) for name in _OPTIONS}
    return {name: value for name, value in values.items() if value}


def _review(arguments: argparse.Namespace) -> None:
    from .options import read_options

    found = {name: os.environ.get(f"RB_CONFIG_{name.upper().replace('-', '_')}") for name in _OPTIONS}
    labels = {name: value for name, value in found.items() if value} | _given(arguments)
    options = read_options(labels, arguments.endpoint or os.environ.get("RB_MODEL_BASE_URL"))
    if "RB_OUT" in os.environ:
        from .contract import review_pull

        review_pull(options)
    else:
        from .branch import review_branch

        review_branch(options, arguments.repo, arguments.base, arguments.head, as_json=arguments.json)
    sys.stdout.flush()
    # A request that outlived the deadline must not hold the exit up.
    os._exit(0)


def _image(arguments: argparse.Namespace) -> None:
    from .image import build

    build(arguments.tag, arguments.base_image)


def _manifest(arguments: argparse.Namespace) -> None:
    from .manifest import write_manifest

    print(f"Wrote {write_manifest(arguments, _given(arguments))}.")
