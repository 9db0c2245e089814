"""Checks the C files named on the command line for two habits that clang-tidy 14 cannot see.

Every file starts with a comment that says what it does, and no statement has more than one `?:`.
"""

import re
import sys

COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL)

# The end of a statement, of a block's heading or of a directive. The braces of an initialiser end nothing.
STATEMENT_END = re.compile(r";|\{(?<=\) \{)$|^\{$|^\s*#.*[^\\]$", re.MULTILINE)


def blank_out(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def find_faults(path: str) -> list[str]:
    with open(path, encoding="utf-8") as file:
        text = file.read()
    faults = []
    if not text.startswith("/*"):
        faults.append(f"{path}:1: start the file with a comment that says what it does")
    code = COMMENT_OR_LITERAL.sub(blank_out, text)
    start = 0
    for end in STATEMENT_END.finditer(code):
        if code.count("?", start, end.end()) > 1:
            line = code.count("\n", 0, code.index("?", start)) + 1
            faults.append(f"{path}:{line}: more than one ?: in a statement; use if, or name the parts")
        start = end.end()
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in find_faults(path)) or None)
