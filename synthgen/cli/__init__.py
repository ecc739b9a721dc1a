"""The `synthgen` command: parsing and printing only. Each module here holds one `command`, named after it."""

import atexit
import importlib
import io
import pkgutil
import signal
import sys
from typing import Any

import click

from synthgen import __version__
from synthgen.core.errors import UserError

EXTRA_OF_MODULE = {
    **dict.fromkeys(("torch", "torchvision", "timm", "safetensors", "onnx", "onnxruntime", "onnxscript"), "train"),
    **dict.fromkeys(("huggingface_hub", "trackforge", "motrics"), "train"),
    "ultralytics": "ultralytics",
    "ray": "ray",
    "rasterio": "survey",
    "pandas": "dlc",
    "tables": "dlc",
}
MEND_OF_MODULE = {
    **{module: f'In the checkout, run: pip install ".[{extra}]"' for module, extra in EXTRA_OF_MODULE.items()},
    "xatlas": "On Linux ARM it needs a C++ compiler, and rendering a Blender 4.2 build. Run: pip install xatlas",
}


class Commands(click.Group):
    """Imports a command only when it is used, and turns users' errors into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a file or a pipe lacks most letters
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}." if error.filename else str(error)
            raise click.ClickException(cause) from None
        except ModuleNotFoundError as error:
            mend = MEND_OF_MODULE.get(error.name or "")
            if mend is None:
                raise
            raise click.ClickException(f"this needs {error.name}, which is not installed. {mend}") from None
        finally:
            # This runs before the libraries' exit handlers, in which a Ctrl-C would print a traceback.
            atexit.register(signal.signal, signal.SIGINT, signal.SIG_DFL)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Render labelled images of animals, and train models on them that work on real photos."""
