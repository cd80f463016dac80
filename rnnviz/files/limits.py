"""How large a data file may be."""

MOST_BYTES = 25_000_000  # of a file, and of what a workbook unpacks to
MOST_PACKING = 100  # times its own size that a workbook may unpack to; real ones reach about 10
MOST_ROWS, MOST_CELLS = 200_000, 2_000_000
MOST_COLUMNS = 16_384  # as many as a spreadsheet has
MOST_CHOICES = 1000  # columns to offer in a list


def check_columns(count: int, most: int) -> None:
    if count > most:
        raise ValueError(
            f"The table has {count:,} columns, and the limit here is {most:,}. Save only the columns that you need, "
            "with a row for each step."
        )


def check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise ValueError(f"The table has over {MOST_CELLS:,} cells, which is the limit. Save fewer rows or columns.")
