"""The text of web pages, Word files, e-books and PDFs. The libraries for these are an extra."""

import importlib.util
import io
import posixpath
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from caseframe.errors import CaseframeError, RecordError
from caseframe.io.files import Source, ending
lazy from caseframe.io.markup import BLOCK_TAGS, HIDDEN_TAGS

PACKAGES = ("bs4", "mammoth", "pypdfium2")
EXTRA = 'pip install "caseframe[documents]"'
# Of a zipped file's text, since a small archive can hold any amount.
MAX_UNPACKED_BYTES = 500_000_000
MIN_RUNNING_HEADS = 3


def has_extra() -> bool:
    return all(map(importlib.util.find_spec, PACKAGES))


def html_text(page: bytes | str) -> str:
    from bs4 import BeautifulSoup
    from bs4.element import NavigableString

    soup = BeautifulSoup(page, "html.parser")
    for hidden in soup.select(f"{', '.join(HIDDEN_TAGS)}, [hidden], sup:has(a), pre:has(code)"):
        hidden.decompose()
    parts, waiting = list[str](), list[tuple[Any, bool]]([(soup, False)])
    while waiting:
        node, verbatim = waiting.pop()
        if type(node) in (NavigableString, str):
            parts.append(node if verbatim else re.sub(r"\s+", " ", node))
        elif node.name:
            edge = ("\n\n" if node.name in BLOCK_TAGS else "\n" * (node.name == "br"), True)
            waiting += [edge, *((child, verbatim or node.name == "pre") for child in reversed(node.contents))]
            parts.append(edge[0] * (node.name != "br"))
    return re.sub(r"\n\s*\n *", "\n\n", "".join(parts)).strip()


def unzipped(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
    return archive


def word_text(content: bytes) -> str:
    import mammoth

    unzipped(content)
    return html_text(mammoth.convert_to_html(io.BytesIO(content), convert_image=lambda image: []).value)


def epub_text(content: bytes) -> str:
    """The chapters in the order of the book's spine."""
    book = unzipped(content)
    name = ElementTree.fromstring(book.read("META-INF/container.xml")).findall(".//{*}rootfile")[0].attrib["full-path"]
    package = ElementTree.fromstring(book.read(name))
    files = {item.attrib["id"]: unquote(item.attrib["href"]) for item in package.iterfind(".//{*}manifest/{*}item")}
    chapters = (files[entry.attrib["idref"]] for entry in package.iterfind(".//{*}spine/{*}itemref"))
    paths = dict.fromkeys(posixpath.normpath(posixpath.join(posixpath.dirname(name), own)) for own in chapters)
    return "\n\n".join(html_text(book.read(path).decode()) for path in paths)


def pdf_text(content: bytes) -> str:
    """Without page numbers and running heads, which would stand in the middle of a sentence."""
    import pypdfium2

    with pypdfium2.PdfDocument(content) as document:
        texts = [page.get_textpage().get_text_bounded() for page in document]
    # PDFium joins the two lines of a hyphenated word, and marks the place.
    pages = [re.sub("[\x02\ufffe]", "-\n", text).strip().splitlines() for text in texts]

    def outline(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    edges = Counter(own for lines in pages for own in set(map(outline, lines[:2] + lines[-2:])))
    running = {"0", *(own for own, n in edges.items() if n >= max(MIN_RUNNING_HEADS, len(pages) / 3))}
    at_edge = [(line, not 2 <= n < len(lines) - 2) for lines in pages for n, line in enumerate(lines)]
    return "\n".join(line for line, edge in at_edge if not (edge and outline(line) in running))


READERS: dict[str, Callable[[bytes], str]] = {".docx": word_text, ".epub": epub_text, ".pdf": pdf_text}


def document_text(source: Source) -> str:
    if not has_extra():
        raise CaseframeError(f"{source}: reading {ending(source.path)} files needs an extra. Install it with {EXTRA}")
    with source.open_bytes() as file:
        content = file.read()
    try:
        with warnings.catch_warnings(action="ignore"):  # Beautiful Soup remarks on XML, and on very short pages.
            text = READERS.get(ending(source.path), html_text)(content)
    except Exception as error:  # Each library has faults of its own for a damaged file.
        cause = f"not readable as {ending(source.path)}: {str(error).rstrip('.')}"
        raise RecordError(f"{source}: {cause}. Save it again without a password, or as text.") from None
    if ending(source.path) == ".pdf" and not text.strip():
        raise RecordError(f"{source}: no text, only pictures of it. Run it through OCR first.")
    return text.replace("\0", "")
