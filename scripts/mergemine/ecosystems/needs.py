"""What hidden tests need from a fix that the base tree does not tell."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Need:
    # Such as module, class, function, method, parameter, attribute, constant or message.
    kind: str
    # A qualified name, or the text of a message.
    name: str
    # The source file that provides it.
    path: str
    # Its declaration with no body, where it has one.
    signature: str = ""
    private: bool = False
