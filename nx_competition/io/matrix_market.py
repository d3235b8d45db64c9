"""Matrix Market files. SciPy's reader is not used: it crashes on some, and reads 0,5 as 0."""

import re

import numpy as np
import scipy.sparse as sp

from .delimited import split_text
from .elements import bad_weight, check_declared
from .grid import Grid
from .margins import blank_rows
from .matrix import one_mode_records, two_mode_records
from .records import Options, Records
from .source import Source

_HEADER = re.compile(
    r"\s*+%+MatrixMarket +matrix +(coordinate|array) +(\w+) +([\w-]+).*\n(?>(?:[ \t]*+(?:%.*)?\n)*)"
    r"[ \t]*(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+(\d{1,18}))?[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)


def read_matrix_market(source: Source, options: Options) -> Records:
    """Read a matrix. Its nodes are named 1, 2, ..., or L1, ... and R1, ... if it has two sides."""
    header = _HEADER.match(source.text)
    if header is None:
        raise source.error("is not valid Matrix Market: its header or its size is missing.")
    layout, field, symmetry = (word.lower() for word in header.groups()[:3])
    height, width, count = (int(number or 0) for number in header.groups()[3:])
    symmetric = symmetry == "symmetric"
    if field == "complex" or not (symmetry == "general" or (symmetric and height == width)):
        raise source.error(f"a {field} {symmetry} matrix of this shape is no graph. Use another.")
    check_declared(source, height + width * (height != width))
    if layout == "array":
        count = height * (height + 1) // 2 if symmetric else height * width
    body = "\n" * header[0].count("\n") + source.text[header.end() :]
    grid = Grid(source, *split_text(source, re.sub(r"\n%.*", "\n", body), " "))
    grid.drop(blank_rows(grid))
    if len(grid) != count:
        raise source.error(
            f"is not valid Matrix Market: it has {len(grid):,} of {count:,} entries."
        )
    cells = sp.coo_array((height, width))
    if count:
        grid.trim()
        u, v = _places(grid, layout, symmetric, height, width)
        cells = sp.coo_array((_values(grid, layout, options), (u, v)), cells.shape)
    if symmetric:
        cells = cells + cells.T - sp.diags_array(cells.diagonal(), shape=cells.shape)
    if options.bipartite or height != width:
        return two_mode_records(cells, [], [])
    return one_mode_records(source, cells, [], options)


def _places(
    grid: Grid, layout: str, symmetric: bool, height: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and the column of each entry. An array is listed column by column."""
    if grid.width not in ((1,) if layout == "array" else (2, 3)):
        raise grid.error("is not valid Matrix Market: check its cells.", grid.extents().argmax())
    if layout == "array":
        v, u = np.triu_indices(height) if symmetric else np.divmod(np.arange(len(grid)), height)
        return u, v
    u, v = grid.numbers(0), grid.numbers(1)
    valid = (u >= 1) & (u <= height) & (v >= 1) & (v <= width)
    for row in np.flatnonzero(~valid | (u != u.round()) | (v != v.round()))[:1]:
        raise grid.error(f"is no place in a matrix of 1 to {height} by 1 to {width}.", row)
    return u.astype(int) - 1, v.astype(int) - 1


def _values(grid: Grid, layout: str, options: Options) -> np.ndarray:
    if layout == "coordinate" and grid.width == 2:
        return np.ones(len(grid))
    values = grid.numbers(grid.width - 1)
    if options.weight is None:
        return (values != 0).astype(float)
    if options.missing_weight is not None:
        values = np.where(np.isnan(values), options.missing_weight, values)
    for row in np.flatnonzero(~np.isfinite(values))[:1]:
        raise grid.error(bad_weight(grid.cell(row, grid.width - 1), "of this entry"), row)
    return values
