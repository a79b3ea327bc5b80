"""What the benchmarks share: the commands under test, and a home folder to throw away."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SERVER = [sys.executable, str(ROOT / "notebook.py")]
TERMINAL = [str(Path(sys.executable).with_name("claude-notebook"))]


class Home(NamedTuple):
    folder: Path
    variables: dict

    @property
    def file(self):
        return self.folder / "claude-notebook.txt"


def model_folder(name):
    """A model's folder, from the hub's usual cache unless it is one already."""
    if not name or os.path.isdir(name):
        return name
    from huggingface_hub import hf_hub_download

    hf_hub_download(name, "onnx/model_quantized.onnx")
    return os.path.dirname(hf_hub_download(name, "tokenizer.json"))


@contextmanager
def scratch_home(model=""):
    with tempfile.TemporaryDirectory() as name:
        variables = {"HOME": name, "USERPROFILE": name, "NOTEBOOK_MODEL": model_folder(model)}
        yield Home(Path(name), variables)
