"""Reads a sheet of a workbook with python-calamine, for engine/formats/python/workbook.cpp.

The result is a line of JSON about the workbook, and then the sheet as comma-separated text. Line n of that text
is row n of the sheet, so kstep's messages and its option --header count as the spreadsheet does.
"""

from __future__ import annotations

import csv
import datetime
import io
import json
import re
from typing import IO, Any

_NUMBER_AS_TEXT = re.compile(r"\s*[-+]?\d[\d.,]*\s*")
_LINE_BREAKS = re.compile(r"\s*[\r\n\0]\s*")


def _open(file: IO[bytes]) -> tuple[Any, list[Any]]:
    """The workbook, and what is known of those sheets that can hold cells."""
    import python_calamine

    workbook = python_calamine.CalamineWorkbook.from_filelike(file)
    sheets = [
        each for each in workbook.sheets_metadata if each.typ == python_calamine.SheetTypeEnum.WorkSheet
    ]
    sheets.sort(key=lambda each: each.visible != python_calamine.SheetVisibleEnum.Visible)
    return workbook, sheets


def _is_number(cell: object) -> bool:
    return type(cell) in (int, float) or (isinstance(cell, str) and bool(_NUMBER_AS_TEXT.fullmatch(cell)))


def _usual_sheet(workbook: Any, names: list[str]) -> Any:
    """The first with numbers in several rows, so that an empty sheet or a cover sheet is passed over."""
    first_filled = None
    for name in names:
        sheet = workbook.get_sheet_by_name(name)
        if sum(any(map(_is_number, row)) for row in sheet.to_python(nrows=1000)) >= 3:
            return sheet
        if first_filled is None and sheet.height > 0:
            first_filled = sheet
    return first_filled


def _named_sheet(workbook: Any, names: list[str], wanted: str) -> Any:
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    if wanted in names or len(alike) == 1:
        return workbook.get_sheet_by_name(wanted if wanted in names else alike[0])
    return None


def _cell_text(cell: object, decimal_mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal_mark)
    if isinstance(cell, str):
        return _LINE_BREAKS.sub(" ", cell).strip()
    return cell.isoformat() if isinstance(cell, (datetime.date, datetime.time)) else str(cell)


def _write_about(result: IO[bytes], **about: object) -> None:
    result.write(json.dumps(about).encode() + b"\n")


def write_sheet_names(file: IO[bytes], result: IO[bytes]) -> None:
    _write_about(result, sheets=[each.name for each in _open(file)[1]])


def write_sheet(file: IO[bytes], result: IO[bytes], wanted: str, decimal: str) -> None:
    """With the `decimal` "comma", numbers are written with one, to match those that are stored as text."""
    workbook, sheets = _open(file)
    names = [each.name for each in sheets]
    sheet = _named_sheet(workbook, names, wanted) if wanted else _usual_sheet(workbook, names)
    if sheet is None:
        _write_about(result, sheets=names)
        return
    rows = sheet.to_python()  # from the first row and the first column that hold anything
    has_fractions = any(isinstance(cell, float) and not cell.is_integer() for row in rows for cell in row)
    _write_about(result, sheets=names, sheet=sheet.name, has_fractions=has_fractions)
    if not rows:
        return
    result.write(b"\n" * sheet.start[0])
    text = io.TextIOWrapper(result, "utf-8", errors="replace", newline="")
    writer = csv.writer(text, lineterminator="\n")
    decimal_mark = "," if decimal == "comma" else "."
    is_above_table = True
    for row in rows:
        cells = [_cell_text(cell, decimal_mark) for cell in row]
        is_above_table = is_above_table and isinstance(row[0], str) and not any(cells[1:])
        if is_above_table and cells[0]:
            cells = cells[:1]  # a title, which a note will quote
        writer.writerow(cells if any(cells) or len(cells) == 1 else [])  # a blank row is skipped
    text.detach()
