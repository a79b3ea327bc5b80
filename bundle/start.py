"""What Claude Desktop runs: `start.py [NOTEBOOK_FOLDER [GRANTED_FOLDER ...]]`, from its form."""

import sys
from pathlib import Path

from claude_notebook.install.choices import apply_form

folder, *granted = sys.argv[1:] or [""]
apply_form(Path(__file__).resolve().parent, folder, granted)

import notebook  # noqa: E402  The granted folders decide which tools it offers.

notebook.main()
