"""The command, on files as people save them."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import parquet

from fastclust import KMeans, save
from fastclust._utils import progress
from fastclust.cli import main

from ..datasets import path
from ..segmentation.tables import TRUTH, customers, purchases
from .files import BODY, CLEAN, HEADER, clean_segments, segments, write

EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "decimal commas": EUROPEAN,
    "decimal commas in quotes": customers().to_csv(index=False, decimal=","),
    "thousands": customers().to_csv(index=False, float_format="{:,.2f}".format),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Customers, by town\n\n" + CLEAN,
    "padded title": "Customers;;;;\n;;;;\n" + EUROPEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n\n  \n", 3) + ",,,,\n",
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "index": customers().to_csv(),
    "CR, a title and an empty first column": "Customers\r\r," + CLEAN.replace("\n", "\r,"),
    "spaces around quotes": '"' + CLEAN.replace(",", '" , "').replace("\n", '"\n "') + '"',
    "separated by spaces": CLEAN.replace(",", "   "),
}


def test_every_output(run):
    out = run("segment in.csv --labels out.csv --report out.html --model out.npz")
    assert "[columns] Set aside customer_id" in out
    assert "Segment 0: 40 rows (44.4%)" in out
    labelled = pd.read_csv("out.csv", dtype={"customer_id": str})
    pd.testing.assert_frame_equal(labelled.iloc[:, :5], customers())
    assert labelled.columns[5:].tolist() == ["segment", "segment_name", "outlier"]
    assert_array_equal(labelled["segment"], TRUTH)
    assert "Segments of in.csv" in Path("out.html").read_text("utf-8")

    customers(1).iloc[:, ::-1].to_csv("new.csv", sep=";", decimal=",", index=False)
    assert json.loads(run("predict out.npz new.csv --json"))["labels"] == TRUTH.tolist()
    assert run("predict out.npz new.csv --labels again.csv") == ""
    assert run("predict out.npz new.csv").encode() == Path("again.csv").read_bytes()
    assert run("predict out.npz out.csv").splitlines()[0].endswith("segment_name_2,outlier_2")


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_give_the_clean_result(run, form):
    clean = clean_segments(run)
    write(SAVED[form])
    assert segments(run) == clean


def test_other_formats_and_reading_options(run):
    clean = clean_segments(run)
    customers().set_index("customer_id").to_parquet("in.parquet")
    assert segments(run, "in.parquet") == clean
    write(CLEAN, "cp1252")
    run("segment in.csv", fails="--encoding")
    assert segments(run, "in.csv --encoding cp1252") == clean
    write("a:b:c:d:e\n" + CLEAN.replace(",", ":"))
    assert segments(run, "in.csv --separator : --header 2") == clean
    np.save("in.npy", customers().iloc[:, 2:].to_numpy())
    write(BODY)
    for line in "in.npy", "in.csv --header 0":
        assert [each["size"] for each in segments(run, line)] == [40, 30, 20]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        (HEADER, "0 rows"),
        (BODY, "row 1 has numbers where the column names should be"),
        ("A,x,y,5\nB,x,y,6\nC,x,y,9\nD,x,y,8\n", "row 1 has numbers where the column names"),
        ('a,b\nA,1\n"B,2\nC,3\n"D,4\nE,8\nF,9\n', "quote in line 3 is not closed properly"),
        ("Title\n\na,b\n1,2\n\n3,soon\n5,6\n", "column 'b' has 'soon' in row 6"),
        ("a;b\n1.250;2\n3;4\n5;6\n", "'1.250' in row 2, which could have decimals or thousands"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3"),
        ("a,a\n1,2\n3,4\n6,7\n", "more than one column named 'a'"),
        ('a,b\n1,2\n3,4\n"6,7\n', "quote in line 4 is not closed"),
    ],
)
def test_a_doubtful_file_gets_its_cause(run, text, cause):
    write(text)
    run("segment in.csv --labels out.csv", fails=cause)
    assert os.listdir() == ["in.csv"]


def test_options_reach_segment(run):
    write("a,b,c\n1,2,N/A\n3,soon,1\n5,6,4\n9,9,9\n")
    out = run("segment in.csv -k 3 --missing soon --fill 0 --exclude a --skewed b --no-outliers")
    for said in "Made 3", "in b with 0", "in c with 0", "Left out a", "tail of b":
        assert said in out
    assert "[outliers]" not in out


def test_formulas_are_written_as_text(run):
    write('=name,x\n=1+1,-1\n@SUM(A1),-2.5\n+cmd,8\n"\t-A1",9\n"two\nlines",10\n')
    run("segment in.csv --labels out.tsv")
    table = pd.read_csv("out.tsv", sep="\t")
    assert table["'=name"].tolist() == ["'=1+1", "'@SUM(A1)", "'+cmd", "'\t-A1", "two\nlines"]
    assert table["x"].tolist() == [-1, -2.5, 8, 9, 10]


def test_nothing_is_overwritten_by_mistake(run):
    run("segment in.csv --model m.npz")
    os.link("in.csv", "link.csv")
    for output in "--labels in.csv", "--report ./in.csv", "--model link.csv":
        run(f"segment in.csv {output}", fails="would overwrite the input")
    run("predict m.npz in.csv --labels m.npz", fails="would overwrite the input")
    run("segment in.csv --labels x --report x", fails="would overwrite the file for --labels")
    run("segment in.csv --labels nowhere/x.csv", fails="no folder")
    run("segment in.csv --labels .", fails="not a file")
    assert Path("in.csv").read_text("utf-8") == CLEAN


def test_other_failures(run, monkeypatch):
    run("segment absent.csv", fails="absent.csv: No such file")
    run("predict in.csv in.csv", fails="not a fastclust model")
    save(KMeans(1).fit([[0]]), "k.npz")
    run("predict k.npz in.csv", fails="holds a KMeans")
    np.save("objects.npy", np.array([{}]))
    run("segment objects.npy", fails="cannot read objects.npy")
    monkeypatch.setitem(sys.modules, "pandas", None)
    run("segment in.csv", fails="fastclust[segment]")


def test_progress_shows_on_a_terminal(run, monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["segment", "in.csv"]) == 0
    assert "%|" in capsys.readouterr().err


def test_as_a_module_a_bad_option_is_one_line():
    line = [sys.executable, "-m", "fastclust", "segment", "in.csv", "-k", "many"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("in.csv -k 3,4", "a range such as 4-7"),
        ("in.csv --fill zero", "median, mean, refuse or a number"),
        ("--exclude town in.csv", "FILE, before any options"),
    ],
)
def test_a_bad_command_line_gets_advice(line, advice, capsys):
    with pytest.raises(SystemExit):
        main(["segment", *line.split()])
    assert advice in capsys.readouterr().err


def test_the_wholesale_customers(run):
    out = run("segment --json --scale rows --threshold 6", str(path("wholesale_customers.csv")))
    result = json.loads(out)
    assert [each["size"] for each in result["segments"]] == [257, 183]
    assert [step["option"] for step in result["steps"]] == [
        "columns",
        "types",
        "scale",
        "method",
        "threshold",
    ]


def test_a_line_may_be_long(run):
    clean = clean_segments(run, "--exclude town")
    write(CLEAN.replace("Lyon", "Lyon" * 40_000, 1))
    assert segments(run, "in.csv --exclude town") == clean


@pytest.mark.parametrize("names", ["2020,2025", "1,2", "size,0.5"])
def test_some_names_may_be_numbers(run, names):
    write(f"who,town,land,{names}\nA,x,y,1,1\nB,x,y,2,1\nC,x,y,8,7\nD,x,y,9,7\n")
    assert [each["size"] for each in segments(run)] == [2, 2]


def test_parquet_identifiers_are_written_whole(run):
    marks = [1, 2, 8, 9]
    parquet.write_table(pa.table({"id": [2**60 + 1, None, 3, 4], "x": marks}), "in.parquet")
    run("segment in.parquet --labels out.csv")
    assert f"{2**60 + 1},1," in Path("out.csv").read_text("utf-8")
    pd.DataFrame({"x": marks}, list("ABCD")).to_parquet("in.parquet")
    run("segment in.parquet --labels out.csv")
    assert pd.read_csv("out.csv")["index"].tolist() == list("ABCD")


def test_a_protected_file_is_kept(run, monkeypatch):
    Path("out.csv").write_bytes(b"kept")
    monkeypatch.setattr(os, "access", lambda path, mode: "out.csv" not in path)  # root may write
    run("segment in.csv --labels out.csv", fails="read-only")
    assert Path("out.csv").read_bytes() == b"kept"


def test_a_failed_write_names_the_output(run, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, "fsync", full)
    run("segment in.csv --labels out.csv", fails="out.csv: No space left")
    assert os.listdir() == ["in.csv"]


def test_names_types_and_a_range_of_k(run):
    line = "segment in.csv -k 4-5 --describe age --types town=Porto,Lyon,Zürich --model m.npz"
    out = run(line, "--rename", "0=Big spenders", "1==1+1", "--labels", "out.csv")
    for said in "Tried 4 to 5", "age (described)", "ordered answers: town", "Big spenders":
        assert said in out
    assert {"Big spenders", "'=1+1"} < {*pd.read_csv("out.csv")["segment_name"]}
    assert json.loads(run("predict m.npz in.csv --json"))["names"][:2] == ["Big spenders", "=1+1"]
    run("segment in.csv --rename 7=VIP --labels new.csv", fails="no segment '7'")


def test_predict_reports_trouble(run):
    run("segment in.csv --model m.npz")
    customers().assign(spend=[1e6, *customers()["spend"][1:]]).to_csv("new.csv", index=False)
    run("predict m.npz new.csv --labels out.csv", notes="1 row, by spend")
    assert "44.4% of those fitted" in run.error
    assert pd.read_csv("out.csv")["outlier"].to_numpy().nonzero()[0].tolist() == [0]
    customers().assign(spend=100 * customers()["spend"]).to_csv("new.csv", index=False)
    run("predict m.npz new.csv", fails="'spend' seems to be on another scale")
    assert json.loads(run("predict m.npz new.csv --json --no-check"))["far"] == {"spend": 90}


def test_transactions_are_written_as_customers(run):
    purchases().to_csv("in.csv", index=False)
    run("segment in.csv --by customer_id --labels out.xlsx --model m.npz")
    run("predict m.npz in.csv --labels out.csv")
    early = json.loads(run("predict m.npz in.csv --json --as-of 2023-06-01"))
    assert early["later"] == {"recency": 30}
    fitted, predicted = pd.read_excel("out.xlsx", engine="openpyxl"), pd.read_csv("out.csv")
    pd.testing.assert_frame_equal(fitted.iloc[:, :-1], predicted.iloc[:, :-1])
    assert fitted["customer_id"].tolist() == purchases()["customer_id"].unique().tolist()
