"""A small file stays cheap, whatever it claims to hold."""

import gzip
import subprocess
import sys
import tarfile
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

pytest.importorskip("resource")

# Reads each file under caps on CPU time and on memory, and prints what came of it.
READ = """
import os, resource, sys, threading, time, psutil
from deepwalk_viz import InputError, read_graph
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
def watch(process=psutil.Process(), start=psutil.Process().memory_info().rss):
    while process.memory_info().rss < start + 400e6:
        time.sleep(0.005)
    os._exit(3)
threading.Thread(target=watch, daemon=True).start()
for files in sys.argv[1:]:
    try:
        print(read_graph(*files.split("+")).edge_count, flush=True)
    except InputError as error:
        print(error, flush=True)
"""


def workbook(path, change):
    book = openpyxl.Workbook()
    for row in (["from", "to"], ["a", "b"], ["b", "c"]):
        book.active.append(row)
    change(book.active)
    book.save(path)


def with_shared_string(path, length, cells):
    """A workbook whose cells all hold one long text, stored once as Excel does."""
    workbook(path, lambda sheet: None)
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    rows = (f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, cells + 1))
    sheet = f"<worksheet><sheetData>{''.join(rows)}</sheetData></worksheet>"
    parts["xl/worksheets/sheet1.xml"] = sheet
    parts["xl/sharedStrings.xml"] = f"<sst><si><t>{'x' * length}</t></si></sst>"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        for name, content in parts.items():
            book.writestr(name, content)


def test_files_that_could_swell(tmp_path):
    rows = "".join(f"{n},{n + 1}\n" for n in range(50_000))
    (tmp_path / "commas.csv").write_text(f"source,target{',' * 1000}\n{rows}")
    (tmp_path / "far.csv").write_text(f"source,target{',' * 1000}note\n{rows}")
    (tmp_path / "labels.csv").write_text(f"id,class{',' * 1000}note\n{rows}")
    size = 100_000
    long = pa.DictionaryArray.from_arrays(np.zeros(size, np.int32), ["x" * 30_000])
    edges = {"source": np.arange(size), "target": np.arange(size) + 1}
    parquet.write_table(
        pa.table(edges | {"note": long}), tmp_path / "a.parquet", store_schema=False
    )
    lists = pa.ListArray.from_arrays(np.arange(size + 1), long)
    parquet.write_table(
        pa.table(edges | {"notes": lists}), tmp_path / "b.parquet", store_schema=False
    )
    workbook(tmp_path / "value.xlsx", lambda sheet: sheet.cell(30_000, 1_000, "x"))
    workbook(tmp_path / "style.xlsx", lambda s: setattr(s["XFD1000000"], "number_format", "0.0"))
    with_shared_string(tmp_path / "shared.xlsx", 32_000, 20_000)
    empty = gzip.compress(tarfile.TarInfo("empty").tobuf() * 9_000)
    (tmp_path / "empty.tar.gz").write_bytes(empty * 100)
    expected = {
        "commas.csv": "50000",
        "far.csv": "50000",
        "commas.csv+labels.csv": "50000",
        "a.parquet": "100000",
        "commas.csv+a.parquet": "when unpacked",
        "b.parquet": "when unpacked",
        "value.xlsx": "column ALL and row 30,000",
        "style.xlsx": "2",
        "shared.xlsx": "when unpacked",
        "empty.tar.gz": "10,000 files",
    }
    files = ["+".join(str(tmp_path / name) for name in names.split("+")) for names in expected]
    done = subprocess.run([sys.executable, "-c", READ, *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for line, words in zip(done.stdout.splitlines(), expected.values(), strict=True):
        assert line == words or (words in line and not words.isdigit())
