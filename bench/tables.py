"""Prints the Markdown tables of docs/benchmarks.md, a row at a time as each is measured."""


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def start_table(*headings: str, title: str = "") -> None:
    if title:
        print(f"\n{title}")
    print()
    row(*headings)
    row(*["---"] * len(headings))
