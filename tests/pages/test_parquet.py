"""The Parquet tables, in the programs that people read them with."""

import shutil

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TABLES = ["summary", "fits", "claims", "optima", "histograms"]


@pytest.fixture
def folder(selfstab, tmp_path):
    selfstab("run herman --n 9..41:4 --start full,flip:2 --within 20 --quantile 0.9 --trials 2e4 --out d")
    selfstab("optimize herman --n 5 --over r --out d")
    return tmp_path / "d"


def test_no_table_has_a_type_that_r_cannot_read(folder):
    for name in TABLES:
        file = pq.ParquetFile(folder / f"{name}.parquet")
        assert b"ARROW:schema" not in (file.metadata.metadata or {})
        assert {str(field.type) for field in file.schema_arrow} <= {"string", "double", "uint64", "uint32"}
        assert len(pd.read_parquet(folder / f"{name}.parquet")) == file.metadata.num_rows > 0


def test_pyarrow_filters_and_sorts_on_text(folder):
    rows = pq.read_table(folder / "summary.parquet", filters=[("start", "==", "full"), ("measure", "==", "time")])
    assert rows.sort_by([("point", "descending")])["n"].to_pylist() == [9, 41, 37, 33, 29, 25, 21, 17, 13]


def test_numbers_have_columns_of_their_own(folder):
    rows = pd.read_parquet(folder / "summary.parquet")
    assert set(rows[rows.within_time == 20].measure) == {"time<=20"}
    assert set(rows[rows.quantile_level == 0.9].measure) == {"time:q0.9"}
    assert set(rows[rows.start_1 == 2].start) == {"flip:2"}
    fit = pd.read_parquet(folder / "fits.parquet").set_index("start").loc["full"]
    assert fit.law_power == 2
    assert repr(abs(float(fit.coefficient_1))) in fit.lower_order


def test_duckdb_joins_the_histograms_by_key(folder):
    query = f"""
        select any_value(trials), sum(cells.count), any_value(mean), sum(low * cells.count) / sum(cells.count)
        from (select * from '{folder}/summary.parquet' order by mean)
        join '{folder}/histograms.parquet' as cells using (row_key)
        group by row_key
    """
    joined = duckdb.sql(query).fetchall()
    assert len(joined) == 18
    for trials, counted, mean, from_cells in joined:
        assert counted == trials
        assert from_cells == pytest.approx(mean)


@pytest.mark.parametrize("compression", ["none", "snappy", "zstd"])
def test_a_summary_that_pyarrow_rewrote_is_read_back(selfstab, folder, tmp_path, compression):
    for name in ["copied", "rewritten"]:
        (tmp_path / name).mkdir()
    shutil.copy(folder / "summary.parquet", tmp_path / "copied")
    table = pq.read_table(folder / "summary.parquet")
    table = table.append_column("a_list", pa.array([[1.0, 2.0]] * len(table)))
    table = table.append_column("a_category", table["start"].dictionary_encode())
    pq.write_table(table, tmp_path / "rewritten/summary.parquet", compression=compression, row_group_size=7)
    assert selfstab("table rewritten --format csv") == selfstab("table copied --format csv") != ""
