"""What the benchmarks share: the commands under test, and a home folder to throw away."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from claude_notebook.storage.notebooks import TERMINAL as TERMINAL_AUTHOR
from claude_notebook.storage.notebooks import Notebook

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


@contextmanager
def own_notebook(folder=None):
    """A notebook for this process and its children, in a home folder of its own."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(folder or name).resolve()
        os.environ.update(HOME=str(home), USERPROFILE=str(home), NOTEBOOK_MODEL="")
        os.environ["NOTEBOOK_FILE"] = str(home / "claude-notebook.txt")
        notebook = Notebook(home / "claude-notebook.txt", TERMINAL_AUTHOR)
        try:
            yield notebook
        finally:
            notebook.close()
