"""Builders of small roster files in each format."""

import zipfile

import xlsxwriter

from simcc.games.afv.units import Unit, load_roster

CLEAN_CSV = (
    "name,nation,kind,year,morale,firepower,range,movement,turret,cost\n"
    "Sturmgeschütz,German,afv,1943,11,12,18,7,no,\n"
    "Cruiser,British,afv,1941,8,9,14,10,yes,6\n"
    "Field Gun,Russian,gun,1942,,11,16,,,\n"
)
CLEAN_ROWS = [line.split(",") for line in CLEAN_CSV.splitlines()]
EXPECTED_UNITS = (
    Unit(name="Sturmgeschütz", nation="German", year=1943, morale=11, firepower=12, range=18, movement=7, turret=False),
    Unit(name="Cruiser", nation="British", year=1941, morale=8, firepower=9, range=14, movement=10, cost=6),
    Unit(name="Field Gun", nation="Russian", kind="gun", year=1942, firepower=11, range=16),
)


def write_csv(directory, content):
    path = directory / "units.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load_csv(directory, content):
    return load_roster(write_csv(directory, content))


def write_xlsx(directory, edit=None, **sheets):
    """Write each sheet's rows from cell B2. `edit` is then called with the workbook and its last sheet."""
    with xlsxwriter.Workbook(directory / "units.xlsx", {"strings_to_numbers": True}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index + 1, 1, row)
        if edit:
            edit(workbook, sheet)
    return directory / "units.xlsx"


def rewrite_archive(path, transform):
    """Replace each member by `transform(name, content)`, which returns a new pair, or None to drop the member."""
    with zipfile.ZipFile(path) as source:
        members = [transform(name, source.read(name)) for name in source.namelist()]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in filter(None, members):
            archive.writestr(name, content)
    return path


def write_ods(path, rows_xml, styles_xml=""):
    namespaces = "".join(
        f' xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"'
        for prefix in ("office", "table", "text", "style")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f"<office:document-content{namespaces}><office:automatic-styles>{styles_xml}</office:automatic-styles>"
            f'<office:body><office:spreadsheet><table:table table:name="Units">{rows_xml}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("meta.xml", "<meta>Saved by a spreadsheet program</meta>")
    return path


def format_ods_cell(text, repeat=1, attributes=""):
    value_type = f'float" office:value="{text}' if text.isdigit() else "string"
    attributes += f' office:value-type="{value_type}"' if text else ""
    content = f"<text:p>{text}</text:p>" if text else ""
    return f'<table:table-cell table:number-columns-repeated="{repeat}" {attributes}>{content}</table:table-cell>'


def format_ods_row(*cells, repeat=1):
    """Each cell is XML, or plain text for `format_ods_cell`."""
    xml = "".join(cell if cell.startswith("<table:") else format_ods_cell(cell) for cell in cells)
    return f'<table:table-row table:number-rows-repeated="{repeat}">{xml}</table:table-row>'
