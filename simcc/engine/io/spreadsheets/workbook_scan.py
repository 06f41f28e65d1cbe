"""A pass over a workbook's XML before Calamine loads it: size limits, and what Calamine does not report.

Calamine allocates the whole rectangle around a sheet's values, and copies shared text into each cell, so a small file
could exhaust memory. It reads a formula without a stored value as an empty cell, drops superscript formatting (a
footnoted 8 becomes 81), and does not list the merged cells of ods files.
"""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from simcc.engine.errors import UserError
from simcc.engine.io.spreadsheets.grid import InvalidCell, normalize_cell

MAX_XML_BYTES = 100_000_000
MAX_XML_TAGS = 8_000_000  # start and end tags
MAX_CELLS = 5_000_000  # from A1 to the last value, summed over the sheets
MAX_VALUES = 1_000_000
MAX_CHARACTERS = 50_000_000

CELL_REFERENCE = re.compile(r"([A-Z]{1,7})([1-9]\d*)")
SUPERSCRIPT_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
UNCACHED_FORMULA = InvalidCell(
    "=…", "the formula has no stored value: open the file in a spreadsheet program, recalculate it and save it"
)
OFFICE, TABLE, TEXT, STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0}}" for prefix in ("office", "table", "text", "style")
)


@dataclass(frozen=True)
class MergedRange:
    rows: range
    columns: range

    def clip_to_sheet(self, height: int, width: int) -> MergedRange:
        return MergedRange(
            range(self.rows.start, min(self.rows.stop, height)),
            range(self.columns.start, min(self.columns.stop, width)),
        )


@dataclass
class SheetScan:
    """A sheet's extent from A1 to its last value, and corrections to Calamine's cells by (row, column) index."""

    height: int = 0
    width: int = 0
    merged_ranges: list[MergedRange] = field(default_factory=list)
    cell_overrides: dict[tuple[int, int], str] = field(default_factory=dict)


class Package:
    """A workbook's zip archive, which enforces the size limits on the parts that are parsed."""

    def __init__(self, archive: zipfile.ZipFile, path: Path | str) -> None:
        self.archive, self.path = archive, path
        self.members = {info.filename.replace("\\", "/").casefold(): info for info in archive.infolist()}
        self.byte_count = self.tag_count = self.cell_count = self.value_count = self.character_count = 0

    def iterate_elements(self, part_name: str, *local_names: str) -> Iterator[tuple[str, Element]]:
        """Yield the elements with these local names as each one ends, then clear it. A missing part yields none."""
        if (info := self.members.get(part_name.casefold())) is None:
            return
        self.byte_count += info.file_size
        self._check_limit(self.byte_count, MAX_XML_BYTES, "bytes of XML")
        xml = self.archive.read(info)
        self.tag_count += xml.count(b"<")
        self._check_limit(self.tag_count, MAX_XML_TAGS, "XML tags")
        for _, element in iterparse(io.BytesIO(xml)):
            if (local_name := element.tag.rpartition("}")[2]) in local_names:
                yield local_name, element
                element.clear()

    def read_relationships(self, part_name: str) -> dict[str, tuple[str, str]]:
        """Return the type and the target's part name of each of a part's relationships, by id."""
        directory, name = posixpath.split(part_name)
        relationships = {}
        for _, element in self.iterate_elements(posixpath.join(directory, "_rels", f"{name}.rels"), "Relationship"):
            target = posixpath.normpath(posixpath.join(directory, element.get("Target", "").replace("\\", "/")))
            relationships[element.get("Id", "")] = posixpath.basename(element.get("Type", "")), target.lstrip("/")
        return relationships

    def add_values(self, scan: SheetScan, rows: range, columns: range, text_length: int) -> None:
        """Count a rectangle of cells that each hold `text_length` characters, and extend `scan` to contain it."""
        self.cell_count -= scan.height * scan.width
        scan.height, scan.width = max(scan.height, rows.stop), max(scan.width, columns.stop)
        self.cell_count += scan.height * scan.width
        if self.cell_count > MAX_CELLS:
            raise UserError(
                f"{self.path} has values as far as row {scan.height:,} and column {scan.width:,}: "
                f"the limit is {MAX_CELLS:,} cells in all. Delete any stray cells and large sheets."
            )
        self.value_count += len(rows) * len(columns)
        self.character_count += len(rows) * len(columns) * text_length
        self._check_limit(self.value_count, MAX_VALUES, "filled cells")
        self._check_limit(self.character_count, MAX_CHARACTERS, "characters of text")

    def _check_limit(self, count: int, limit: int, unit: str) -> None:
        if count > limit:
            raise UserError(f"{self.path} has more than the limit of {limit:,} {unit}: save the table on its own.")


def scan_workbook(data: bytes, path: Path | str) -> dict[str, SheetScan]:
    """Return the scan of each sheet by name, or raise `UserError` if the workbook is damaged or exceeds a limit."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            package = Package(archive, path)
            scans = _scan_xlsx(package) | _scan_ods(package)
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, ParseError, ValueError, LookupError, RuntimeError, EOFError) as error:
        raise UserError(f"{path} is a damaged workbook: {error}.") from None
    if not scans:
        raise UserError(f"{path} is not an xlsx or ods workbook: save it as one of those, or as CSV.")
    return scans


def _scan_xlsx(package: Package) -> dict[str, SheetScan]:
    workbook_part = dict(package.read_relationships("").values()).get("officeDocument", "xl/workbook.xml")
    if not workbook_part.casefold().endswith(".xml"):  # xlsb
        return {}
    relationships = package.read_relationships(workbook_part)
    sheet_parts, is_uncalculated = {}, False
    for local_name, element in package.iterate_elements(workbook_part, "sheet", "calcPr"):
        if local_name == "calcPr":
            is_uncalculated = element.get("fullCalcOnLoad") in ("1", "true")
        elif element.get("state", "visible") == "visible":  # Calamine does not load the others
            ids = [value for key, value in element.items() if key.endswith("}id")]
            sheet_parts[element.attrib["name"]] = relationships[ids[0]][1]
    strings_part = posixpath.join(posixpath.dirname(workbook_part), "sharedStrings.xml")
    shared_strings = [_read_rich_text(element) for _, element in package.iterate_elements(strings_part, "si")]
    return {
        name: _scan_xlsx_sheet(package, part_name, shared_strings, is_uncalculated)
        for name, part_name in sheet_parts.items()
    }


def _read_rich_text(element: Element) -> tuple[int, str | None]:
    """Return the length of an xlsx string, and its text with superscript digits if it has a superscript run."""
    runs = [
        (run.findtext("{*}t", ""), run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None)
        for run in element.iterfind("{*}r")
    ]
    return sum(map(len, element.itertext())), _join_superscript_runs(runs)


def _join_superscript_runs(runs: list[tuple[str, bool]]) -> str | None:
    if not any(is_superscript for _, is_superscript in runs):
        return None
    return normalize_cell(
        "".join(text.translate(SUPERSCRIPT_DIGITS) if is_superscript else text for text, is_superscript in runs)
    )


def _scan_xlsx_sheet(
    package: Package, part_name: str, shared_strings: list[tuple[int, str | None]], is_uncalculated: bool
) -> SheetScan:
    scan, row_index = SheetScan(), -1
    for local_name, element in package.iterate_elements(part_name, "row", "mergeCell"):
        if local_name == "mergeCell":
            corners = [_parse_reference(corner) for corner in element.attrib["ref"].split(":")]
            (top, left), (bottom, right) = corners[0], corners[-1]
            scan.merged_ranges.append(MergedRange(range(top, bottom + 1), range(left, right + 1)))
            continue
        row_index, column = _parse_count(element, "r", row_index + 2) - 1, -1
        for cell in element:
            row_index, column = _parse_reference(cell.attrib["r"]) if "r" in cell.attrib else (row_index, column + 1)
            if len(cell):
                text_length, override = _read_xlsx_cell(cell, shared_strings, is_uncalculated)
                package.add_values(scan, range(row_index, row_index + 1), range(column, column + 1), text_length)
                if override:
                    scan.cell_overrides[row_index, column] = override
    return scan


def _read_xlsx_cell(
    cell: Element, shared_strings: list[tuple[int, str | None]], is_uncalculated: bool
) -> tuple[int, str | None]:
    """Return the length of a cell's text, and the text to use in place of Calamine's, if any."""
    children = {child.tag.rpartition("}")[2]: child for child in cell}
    value = children["v"].text or "" if "v" in children else None
    if "is" in children:
        return _read_rich_text(children["is"])
    if cell.get("t") == "s" and value:
        return shared_strings[int(value)]
    # Only a string result can be empty. Programs that cannot calculate store 0 and ask for a calculation on load.
    has_result = value is not None and (value != "" or cell.get("t") == "str")
    if "f" in children and (not has_result or (is_uncalculated and value in ("", "0"))):
        return 0, UNCACHED_FORMULA
    return len(value or ""), None


def _parse_reference(reference: str) -> tuple[int, int]:
    """Convert a reference such as `C2` to (row, column) indices."""
    if not (match := CELL_REFERENCE.fullmatch(reference.upper().replace("$", ""))):
        raise ValueError(f"{reference[:20]!r} is not a cell reference")
    column = 0
    for letter in match[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(match[2]) - 1, column - 1


def _parse_count(element: Element, attribute: str, default: int = 1) -> int:
    return max(1, int(element.get(attribute, default)))


def _scan_ods(package: Package) -> dict[str, SheetScan]:
    scans, scan, row_index, superscript_styles = {}, SheetScan(), 0, set()
    for local_name, element in package.iterate_elements("content.xml", "style", "table-row", "table"):
        if local_name == "style":
            positions = (child.get(f"{STYLE}text-position", "") for child in element)
            if any(re.match("super|[1-9]", position) for position in positions):
                superscript_styles.add(element.get(f"{STYLE}name", ""))
        elif local_name == "table":
            scans[element.get(f"{TABLE}name", "")], scan, row_index = scan, SheetScan(), 0
        else:
            rows = range(row_index, row_index + _parse_count(element, f"{TABLE}number-rows-repeated"))
            _scan_ods_row(package, scan, element, rows, superscript_styles)
            row_index = rows.stop
    return scans


def _scan_ods_row(package: Package, scan: SheetScan, row: Element, rows: range, superscript_styles: set[str]) -> None:
    columns = range(0)
    for cell in row:
        columns = range(columns.stop, columns.stop + _parse_count(cell, f"{TABLE}number-columns-repeated"))
        if not any("value" in key or "formula" in key for key in cell.attrib) and cell.find(f"{TEXT}p") is None:
            continue
        space_count = sum(_parse_count(spaces, f"{TEXT}c") for spaces in cell.iter(f"{TEXT}s"))
        texts = [*cell.itertext(), cell.get(f"{OFFICE}string-value", ""), cell.get(f"{TABLE}formula", "")]
        package.add_values(scan, rows, columns, space_count + sum(map(len, texts)))
        if override := _find_ods_override(cell, superscript_styles):
            scan.cell_overrides |= {(row_index, column): override for row_index in rows for column in columns}
        height, width = (_parse_count(cell, f"{TABLE}number-{axis}-spanned") for axis in ("rows", "columns"))
        if height * width > 1:
            top, left = rows.start, columns.start
            scan.merged_ranges.append(MergedRange(range(top, top + height), range(left, left + width)))


def _find_ods_override(cell: Element, superscript_styles: set[str]) -> str | None:
    """Return the text to use in place of Calamine's, if any."""
    paragraphs, runs = cell.findall(f"{TEXT}p"), []
    for paragraph in paragraphs:
        runs.append((paragraph.text or "", False))
        for span in paragraph:
            is_superscript = span.get(f"{TEXT}style-name") in superscript_styles
            text = " " if span.tag == f"{TEXT}s" else "".join(span.itertext())
            runs += [(text, is_superscript), (span.tail or "", False)]
        runs.append(("\n", False))
    displayed_text = normalize_cell("".join(text for text, _ in runs))
    if f"{TABLE}formula" not in cell.attrib:
        # Calamine reads a cell without a type as empty.
        return _join_superscript_runs(runs) or (None if f"{OFFICE}value-type" in cell.attrib else displayed_text)
    if not paragraphs and not any(key.endswith("value") for key in cell.attrib):
        return UNCACHED_FORMULA
    # LibreOffice stores an error as an empty string or 0, and shows it only in the paragraph.
    return displayed_text if isinstance(displayed_text, InvalidCell) else None
