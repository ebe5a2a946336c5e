"""How the measuring tools print their results."""


def print_table(rows: list[list[str]]) -> None:
    """The first row is the header."""
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
