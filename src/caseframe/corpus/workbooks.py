"""Reading the sheets of an .xlsx workbook as the text of CSV files."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from caseframe.errors import CaseframeError


def shown(cell: Any) -> str:
    """A cell as the sheet shows it, as far as that matters: 7 in the format 000 is 007."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value == int(value) and abs(value) < 1e15:
        return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def read_sheets(path: Path) -> dict[str, str]:
    """Each visible sheet. A formula gives the value that was last saved."""
    from openpyxl import load_workbook

    sheets = {}
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # It warns of styles that it drops.
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                if sheet.sheet_state == "visible":
                    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
                        map(shown, row) for row in sheet.rows
                    )
                    sheets[sheet.title] = text.getvalue()
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, ParseError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CaseframeError(f"{path} can't be read as a workbook: {cause}. Save it again as .xlsx or CSV.") from None
    return sheets
