"""A manuscript as a Word document, with tables ruled as APA style has them."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph

from analysis.report.blocks import Table
from analysis.report.manuscript import Heading, Part, Verbatim, printable, runs

_W = nsdecls("w")
_RULE = 'w:val="single" w:sz="6"'
_APA_TABLE = f"""
<w:style {_W} w:type="table" w:customStyle="1" w:styleId="APA">
  <w:name w:val="APA"/>
  <w:pPr><w:spacing w:before="40" w:after="40" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:sz w:val="18"/></w:rPr>
  <w:tblPr>
    <w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders>
    <w:tblCellMar>
      <w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/>
    </w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders><w:bottom {_RULE}/></w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def to_word(parts: Iterable[Part]) -> bytes:
    document = _blank()
    for part in parts:
        if isinstance(part, Heading):
            document.add_heading(printable(part.text), part.level)
        elif isinstance(part, Verbatim):
            document.add_paragraph(printable(part.text), "macro")
        elif isinstance(part, Table):
            _add_table(document, part)
        else:
            _fill(document.add_paragraph(), part)
    return _undated(document)


def _blank() -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(1)
    styles: Any = document.styles
    styles.element.append(parse_xml(_APA_TABLE))
    styles["Normal"].font.name = "Times New Roman"
    for name in ("Title", "Heading 1", "Heading 2", "Heading 3", "Caption"):
        styles[name].font.color.rgb = RGBColor(0, 0, 0)
    caption = styles["Caption"]
    caption.font.size, caption.paragraph_format.space_before = Pt(11), Pt(18)
    caption.paragraph_format.keep_with_next = True
    return document


def _add_table(document: Document, table: Table) -> None:
    _fill(document.add_paragraph(style="Caption"), table.title)
    grid = document.add_table(0, len(table.head), "APA")
    for texts in (table.head, *table.rows):
        for place, (cell, text) in enumerate(zip(grid.add_row().cells, texts, strict=True)):
            paragraph = _fill(cell.paragraphs[0], text)
            if place >= table.words:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    if table.note:
        note = document.add_paragraph()
        note.add_run("Note. ").italic = True
        _fill(note, table.note)


def _fill(paragraph: Paragraph, text: str) -> Paragraph:
    for each in runs(text):
        run = paragraph.add_run(each.text)
        if each.italic or each.bold:
            run.italic, run.bold = each.italic, each.bold
    return paragraph


def _undated(document: Document) -> bytes:
    """So that the same data always give the same bytes."""
    dated, undated = BytesIO(), BytesIO()
    document.save(dated)
    with ZipFile(dated) as source, ZipFile(undated, "w") as copy:
        for name in source.namelist():
            copy.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return undated.getvalue()
