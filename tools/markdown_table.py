"""How the measuring tools print their results."""


def markdown_table(rows: list[list[str]]) -> str:
    """The first row is the header."""
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def print_table(rows: list[list[str]]) -> None:
    print(markdown_table(rows), flush=True)
