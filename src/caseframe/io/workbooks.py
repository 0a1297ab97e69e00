"""Reading the sheets of an .xlsx workbook as the text of CSV files."""

import csv
import datetime
import io
import re
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import ParseError, iterparse

lazy from openpyxl import load_workbook
lazy from openpyxl.utils import range_boundaries
lazy from openpyxl.utils.escape import unescape

from caseframe.errors import CaseframeError
from caseframe.io.files import Source


@dataclass(frozen=True)
class Sheet:
    """`uncomputed` has the row and the name of each cell whose formula was saved without its value."""

    title: str
    text: str
    uncomputed: list[tuple[int, str]]


def shown(cell: Any) -> str:
    """A cell as the sheet shows it, as far as that matters: 7 in the format 000 is 007."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and abs(value) < 1e15 and value == int(value):
        return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return unescaped(value) if isinstance(value, str) else "" if value is None else str(value)


def unescaped(text: str) -> str:
    """A workbook spells what XML can't hold as UTF-16 code units, such as _x000D_ for a carriage return."""
    if "_x" in text:
        text = unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def merges_and_gaps(sheet: Any) -> tuple[list[str], list[tuple[int, str]]]:
    """The merged ranges and the `uncomputed` cells. openpyxl tells neither unless it builds every cell of the grid."""
    merged, uncomputed, row = [], [], 0
    with sheet._get_source() as xml:
        for _, element in iterparse(xml):
            if element.tag.endswith("}mergeCell"):
                merged.append(element.attrib["ref"])
            elif element.tag.endswith("}row"):
                row = int(float(element.get("r", row + 1)))
                for cell in element.iterfind("{*}c/{*}f/.."):
                    # A formula may well give an empty string.
                    if (value := cell.findtext("{*}v")) is None or (not value and cell.get("t") != "str"):
                        uncomputed += [(row, cell.get("r", f"in row {row}"))] * (cell.get("t") != "inlineStr")
                element.clear()
    return merged, uncomputed


def read_sheet(sheet: Any) -> Sheet:
    """A merged cell has its value in every place that it covers. A formula gives the value that was last saved."""
    sheet.reset_dimensions()
    rows, (merged, uncomputed) = [list(map(shown, row)) for row in sheet.rows], merges_and_gaps(sheet)
    width = max(map(len, rows), default=0)
    for left, top, right, bottom in map(range_boundaries, merged):
        covered, right = rows[top - 1 : bottom], min(right, width)
        for row in covered if left <= right else ():
            row += [""] * (right - len(row))
            row[left - 1 : right] = [covered[0][left - 1]] * (right - left + 1)
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return Sheet(sheet.title, text.getvalue(), uncomputed)


def read_sheets(source: Source) -> list[Sheet]:
    """The visible ones."""
    with warnings.catch_warnings(action="ignore"), source.open_bytes() as file:  # It warns of styles that it drops.
        try:
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            return [read_sheet(sheet) for sheet in sheets if sheet.sheet_state == "visible"]
        except (OSError, zipfile.BadZipFile, zlib.error, LookupError, TypeError, ValueError, ParseError) as error:
            raise CaseframeError(
                f"{source} can't be read as a workbook: {error}. Save it again as .xlsx or CSV."
            ) from None
