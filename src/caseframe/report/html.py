"""One file that opens offline: the page's code, and its data in compressed blocks that it unpacks when needed."""

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from caseframe.errors import CaseframeError
from caseframe.io.files import PathLike
from caseframe.io.replacing import check_writable, replacing
from caseframe.io.threads import in_threads

FOLDER = Path(__file__).parent / "page"
SCRIPTS = ("core", "charts", "overview", "words", "frames", "relations", "comparison", "start")
ENDINGS = (".html", ".htm")


@dataclass(frozen=True)
class Page:
    """A whole HTML document. A notebook shows it in a frame."""

    html: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        with replacing(check_page(Path(path))) as file:
            file.write(self.html.encode())

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts allow-downloads" style="width:100%;height:42em;border:0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html)}"></iframe>'


def check_page(path: Path) -> Path:
    if path.suffix.lower() not in ENDINGS or path.is_dir() or not path.parent.is_dir():
        raise CaseframeError(f"Can't write a page to {path}. Name a file that ends in .html, in a folder that exists.")
    check_writable(path)
    return path


def packed(block: tuple[str, Any]) -> str:
    """In base 64, no text of the corpus can be taken for markup."""
    text = json.dumps(block[1], ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    data = base64.b64encode(gzip.compress(text.encode(errors="replace"), 7, mtime=0)).decode()
    return f'<script type="text/plain" id="data-{block[0]}">{data}</script>'


def build_page(blocks: Mapping[str, Any]) -> Page:
    """The page's policy lets it run its own script alone, and reach nothing outside itself."""
    script = "".join((FOLDER / f"{name}.js").read_text(encoding="utf-8") for name in SCRIPTS)
    parts = {
        "style": (FOLDER / "style.css").read_text(encoding="utf-8"),
        "script": script,
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "data": "\n".join(in_threads(packed, blocks.items(), None)),
    }
    return Page((FOLDER / "page.html").read_text(encoding="utf-8").format(**parts))
