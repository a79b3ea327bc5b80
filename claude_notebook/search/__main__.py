"""Indexes the words of the notebook at the given path. See `WordIndex` for who starts this."""

import sys
from pathlib import Path

from ..store import Store
from .index import WordIndex

WordIndex(Store(Path(sys.argv[1]))).complete(lambda done, total: None)
