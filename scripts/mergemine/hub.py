"""The Hugging Face Hub, through its own client, which finds the endpoint and the token."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .errors import BadInput, MachineFault

if TYPE_CHECKING:
    from huggingface_hub import HfApi


@contextmanager
def hub(dataset: str) -> Iterator["HfApi"]:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from huggingface_hub import HfApi

    try:
        yield HfApi()
    except (BadInput, MachineFault):
        raise
    except Exception as error:  # The client passes on the errors of its transports, which share no base.
        said = " ".join(str(error).split())[:400]
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
            raise BadInput(
                f"The Hub refuses or lacks the dataset {dataset}. "
                f"Check its name, and run `hf auth login` or set HF_TOKEN. It said: {said}"
            ) from error
        raise MachineFault(
            f"The Hub failed on the dataset {dataset}: {said} Check the network and run again."
        ) from error
