"""The `forges` setting: the kind and API address of each self-hosted forge, or `off`."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from .access import PUBLIC, host_of


class Host(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["github", "gitlab", "off"]
    api: str = Field("", pattern=r"^(https?://[A-Za-z0-9.:\[\]-]+(/[^\s?#]*)?)?$")
    # The variable that holds this host's token, in place of the usual ones.
    token_from: str = Field("", pattern=r"^([A-Z_][A-Z0-9_]*)?$")


def _is_off(value: Any) -> bool:
    # YAML reads `off` as false, and the command line does not.
    return str(value).lower() in ("off", "false")


def _spell_out(value: Any) -> Any:
    hosts = {"*": "off"} if _is_off(value) else value
    if not isinstance(hosts, dict):
        raise ValueError("give `off`, or hosts with their kinds, as in {git.example.org: gitlab}")
    return {
        host_of(str(host)): forge if isinstance(forge, dict) else {"kind": "off" if _is_off(forge) else forge}
        for host, forge in hosts.items()
    }


def _check(hosts: dict[str, Host]) -> dict[str, Host]:
    for host, forge in hosts.items():
        if host == "*" and forge.kind != "off":
            raise ValueError("`*` can only be off, so name each host")
        if host in PUBLIC and (forge.api or forge.kind not in ("off", PUBLIC[host])):
            raise ValueError(f"{host} has a fixed kind and API, since its token goes to no other address")
    return hosts


Forges = Annotated[dict[str, Host], BeforeValidator(_spell_out), AfterValidator(_check)]
