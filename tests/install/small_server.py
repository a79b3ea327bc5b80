"""Answers what the trial of `install` asks, without the second that the SDK takes to load."""

import json
import os
import sys
from pathlib import Path

notebook = Path(os.environ["NOTEBOOK_FILE"])
for line in sys.stdin.buffer:
    request = json.loads(line)
    result = {"tools": [{"name": "browse_notes"}, {"name": "undo"}]}
    if request["method"] == "tools/call":
        if text := request["params"]["arguments"].get("text"):
            notebook.write_text(text, encoding="utf-8")
        result = {"content": [{"text": notebook.read_text(encoding="utf-8")}]}
    if "id" in request:
        print(json.dumps({"id": request["id"], "result": result}), flush=True)
