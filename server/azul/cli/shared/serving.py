"""What `azul serve` and `azul league serve` share: their flags' form, and their ready line."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from azul.cli.shared.options import print_json
from azul.service.config import Config

PORT = click.IntRange(0, 65535)
PATH = click.Path(path_type=Path)
LOG_LEVEL = click.Choice(["info", "warning", "error"], case_sensitive=False)

_DEFAULT = Config()


class _Setting(click.Option):
    """Ignores `AZUL_PORT=tcp://...`, which Kubernetes sets for a Service that is named azul."""

    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        value = super().resolve_envvar_value(ctx)
        return None if self.type is PORT and value and "://" in value else value


def setting(
    flag: str, kind: Any, metavar: str | None, text: str, **more: Any
) -> Callable[..., Any]:
    """A setting that `AZUL_NAME` also gives, with the default of `Config`."""
    name = flag[2:].replace("-", "_")
    if kind is bool:
        return click.option(flag, is_flag=True, envvar=f"AZUL_{name.upper()}", help=text)
    more.setdefault("default", getattr(_DEFAULT, name, None))
    return click.option(
        flag,
        cls=_Setting,
        type=kind,
        metavar=metavar,
        envvar=f"AZUL_{name.upper()}",
        show_default=bool(more["default"]),
        help=text,
        **more,
    )


def tls_settings(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `tls_cert`, `tls_key` and `behind_proxy`, which `Listening` and `Config` take."""
    for option in (
        setting("--behind-proxy", bool, None, "A proxy does the TLS, and sets X-Forwarded-For."),
        setting("--tls-key", PATH, "FILE", "The certificate's private key."),
        setting("--tls-cert", PATH, "FILE", "Serve TLS with this PEM certificate chain."),
    ):
        command = option(command)
    return command


def announce(config: Config, addresses: dict[str, str | None], as_json: bool) -> None:
    about = addresses | {"data": config.data_shown}
    if as_json:
        print_json(about | {"tls": bool(config.tls), "test_mode": config.test_mode})
        return
    if about["http"]:
        about["http"] = f"{'https' if config.tls else 'http'}://{about['http']}"
    about["data"] = about["data"] or "none is kept"
    click.echo("\n".join(f"{name:8}{value}" for name, value in about.items() if value))
