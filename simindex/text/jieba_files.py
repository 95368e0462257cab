"""jieba's tables are read as files, because importing it takes a second."""

import importlib.util
from pathlib import Path


def jieba_file(name: str) -> Path:
    package = importlib.util.find_spec("jieba")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'jieba'")
    return Path(package.origin).parent / name
