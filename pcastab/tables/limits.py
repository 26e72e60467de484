"""How large a table may be."""

MAX_CELLS = 20_000_000
MAX_SHORT_SIDE = 2_000  # every resample decomposes a matrix of this order
MAX_BYTES = 500_000_000


def check_size(n: int, p: int) -> None:
    if n * p > MAX_CELLS or min(n, p) > MAX_SHORT_SIDE:
        raise ValueError(
            f"A table of {n:,} rows and {p:,} columns is past the size limit: {MAX_CELLS:,} cells, "
            f"and {MAX_SHORT_SIDE:,} on the shorter side. Use fewer rows or columns."
        )


def check_file_cells(lines: int, width: int) -> None:
    """Refuse a file before it is parsed, leaving room for its header and labels."""
    if lines * width > 1.1 * MAX_CELLS:
        check_size(lines, width)


def check_file_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"A file of {size / 1e6:,.0f} MB is past the size limit of {MAX_BYTES / 1e6:,.0f} MB."
        )
