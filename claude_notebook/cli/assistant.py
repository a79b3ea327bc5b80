"""The `chat` command, which needs an extra that may not be installed."""

from ..errors import NotebookError


def chat(prompt: str, model: str) -> None:
    try:
        from .chat import chat
    except ModuleNotFoundError:
        raise NotebookError(
            "chat needs the assistant extra. In the project's folder, run "
            '`uv run --extra assistant claude-notebook chat` or `uv tool install ".[assistant]"`.'
        ) from None
    chat(prompt, model)
