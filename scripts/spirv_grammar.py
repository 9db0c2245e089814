"""Prints gpu/spirv/core/grammar.inc, given the path of spirv.core.grammar.json from SPIRV-Headers.

The grammar of GLSL.std.450 must lie beside that file.

The output is committed, so that building needs no Python, and so that every build treats a module alike
whichever SPIRV-Headers it found. For the same reason it gives opcodes as numbers and not by their names.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The values of `enum opcode_class`, by the grammar's name for the class. All others are CLASS_OTHER.
CLASSES = {
    "Debug": "CLASS_DEBUG",
    "Annotation": "CLASS_ANNOTATION",
    "Constant-Creation": "CLASS_CONSTANT",
    "Atomic": "CLASS_ATOMIC",
}

# The values of `enum operand_kind` for those of the grammar's kinds that are not simply one id or one word.
SPECIAL_KINDS = {
    "IdResultType": "RESULT_TYPE",
    "IdResult": "RESULT",
    "LiteralString": "STRING",
    "LiteralContextDependentNumber": "NUMBER",
    "LiteralSpecConstantOpInteger": "OPCODE",
    "PairLiteralIntegerIdRef": "SWITCH_CASE",
    "PairIdRefLiteralInteger": "ID_AND_WORD",
    "PairIdRefIdRef": "TWO_IDS",
}


def has_parameters(kind: Json) -> bool:
    return any("parameters" in enumerant for enumerant in kind.get("enumerants", []))


def c_name_of_kind(kind: Json) -> str:
    if kind["kind"] in SPECIAL_KINDS:
        return SPECIAL_KINDS[kind["kind"]]
    if has_parameters(kind):
        return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind["kind"]).upper()
    if kind["category"] == "Composite":
        sys.exit(f"add the operand kind {kind['kind']} to SPECIAL_KINDS and to grammar.c")
    return "ID" if kind["category"] == "Id" else "WORD"


def class_of(instruction: Json) -> str:
    # The grammar files the types of some extensions under other classes.
    if instruction["opname"].startswith("OpType"):
        return "CLASS_TYPE"
    return CLASSES.get(instruction["class"], "CLASS_OTHER")


def operand_list(operands: list[Json], c_names: dict[str, str]) -> str:
    """An initialiser of `struct operand_list`. Only a last operand can repeat."""
    kinds = ", ".join(c_names[operand["kind"]] for operand in operands) or "END"
    repeats = bool(operands) and operands[-1].get("quantifier") == "*"
    return f"{{{{{kinds}}}, {'true' if repeats else 'false'}}}"


def print_instructions(grammar: Json, c_names: dict[str, str]) -> None:
    by_opcode: dict[int, Json] = {}
    for instruction in grammar["instructions"]:
        by_opcode.setdefault(instruction["opcode"], instruction)  # the others are aliases
    print("static const struct opcode_row opcode_rows[] = {")
    for opcode, instruction in sorted(by_opcode.items()):
        operands = operand_list(instruction.get("operands", []), c_names)
        name = instruction["opname"]
        print(f'    {{"{name}", {opcode}, {class_of(instruction)}, {operands}}},')
    print("};")


def print_enumerants(enumerations: list[Json], c_names: dict[str, str]) -> None:
    print("static const struct enumerant_row enumerant_rows[] = {")
    for kind in enumerations:
        by_value: dict[int, Json] = {}
        for enumerant in kind["enumerants"]:
            if "parameters" in enumerant:
                by_value.setdefault(int(str(enumerant["value"]), 0), enumerant)
        is_bit = "true" if kind["category"] == "BitEnum" else "false"
        for value, enumerant in sorted(by_value.items()):
            parameters = operand_list(enumerant["parameters"], c_names)
            row = f"{value}, {c_names[kind['kind']]}, {is_bit}, {parameters}"
            print(f"    {{{row}}}, /* {enumerant['enumerant']} */")
    print("};")


def print_glsl_names(path: Path) -> None:
    grammar = json.loads(path.read_text(encoding="utf-8"))
    print("static const char *const glsl_names[] = {")
    for instruction in grammar["instructions"]:
        number, name = instruction["opcode"], instruction["opname"]
        print(f'    [{number}] = "{name}",')
    print("};")


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        grammar = json.load(file)
    c_names = {kind["kind"]: c_name_of_kind(kind) for kind in grammar["operand_kinds"]}
    enumerations = [kind for kind in grammar["operand_kinds"] if has_parameters(kind)]

    # Releases add instructions without changing the revision, so the count is part of the version.
    version = f"{grammar['major_version']}.{grammar['minor_version']} revision {grammar['revision']}"
    count = len(grammar["instructions"])
    print(f"/* From the Khronos Group's grammar of SPIR-V {version}, with {count} instructions.")
    print(" * `make grammar` generates this file for grammar.c. Do not edit it. */\n")
    print("enum {")
    for number, kind in enumerate(enumerations):
        print(f"    {c_names[kind['kind']]} = FIRST_ENUMERATION + {number},")
    print("};\n")
    print_instructions(grammar, c_names)
    print()
    print_enumerants(enumerations, c_names)
    print()
    print_glsl_names(Path(path).with_name("extinst.glsl.std.450.grammar.json"))


if __name__ == "__main__":
    main(sys.argv[1])
