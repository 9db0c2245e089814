"""Prints a header that declares what some C files use of Vulkan and old headers lack.

    vulkan_declarations.py NEW_VK_XML OLD_VULKAN_CORE_H FILE... | clang-format >newer_vulkan.h

The old header is Debian 12's. A type is guarded by the extension that brings it, so it gives way to a header
that has that. A constant is a macro, which hides the header's own of the same value.
The output is committed, so that building needs neither Python nor the registry.
"""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

NAME = re.compile(r"\b(?:PFN_vk|Vk|VK_)\w+")
# The layer and the test client name a command, or a structure's type, without its prefix in these macros.
SHORT_COMMAND = re.compile(r"\b(?:X\(|EXTENSION\(\w+, )(\w+)\)")
SHORT_TYPE = re.compile(r"\bTYPE\((\w+)\)")
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)

FIRST_EXTENSION_VALUE = 1_000_000_000
VALUES_PER_EXTENSION = 1000


def is_vulkan(element: Element) -> bool:
    """Whether it is not only for Vulkan SC, or reserved."""
    return "vulkan" in (element.get("api") or element.get("supported") or "vulkan").split(",")


def c_text(element: Element) -> str:
    """Returns the declaration of a member or a parameter."""
    parts = [element.text or ""]
    for child in element:
        parts += ["" if child.tag == "comment" else child.text or "", child.tail or ""]
    return " ".join("".join(parts).split())


class Registry:
    def __init__(self, path: str) -> None:
        root = ElementTree.parse(path).getroot()
        self.definitions: dict[str, Element] = {}
        self.providers: dict[str, str] = {}  # the first extension that brings each type and command
        for element in filter(is_vulkan, root.findall("types/type")):
            self.definitions[element.get("name") or element.findtext("name", "")] = element
        for element in filter(is_vulkan, root.findall("commands/command")):
            self.definitions["PFN_" + (element.get("name") or element.findtext("proto/name", ""))] = element
        for element in root.findall("enums/enum"):
            self.definitions[element.attrib["name"]] = element
        for element in root.findall("feature/require/enum"):
            self.define_constant(element, "")
        for extension in filter(is_vulkan, root.findall("extensions/extension")):
            self.read_extension(extension)

    def define_constant(self, element: Element, extension_number: str) -> None:
        if {"offset", "bitpos", "value", "alias"} & set(element.keys()):
            element.attrib.setdefault("extnumber", extension_number)
            self.definitions[element.attrib["name"]] = element

    def read_extension(self, extension: Element) -> None:
        for element in extension.findall("require/*[@name]"):
            if element.tag == "enum":
                self.define_constant(element, extension.attrib["number"])
            else:
                prefix = "PFN_" if element.tag == "command" else ""
                self.providers.setdefault(prefix + element.attrib["name"], extension.attrib["name"])

    def resolve(self, name: str) -> Element:
        """Returns a definition, or that of what the name is an alias for."""
        element = self.definitions[name]
        prefix = "PFN_" if element.tag == "command" else ""
        return self.resolve(prefix + element.attrib["alias"]) if "alias" in element.attrib else element

    def extension_spelling(self, name: str) -> str:
        """Returns the name by which an extension knows what has since joined the core."""
        if name in self.providers:
            return name
        aliases = (alias for alias in self.providers if alias in self.definitions)
        return next((alias for alias in aliases if self.definitions[alias].get("alias") == name), name)


def value_of(constant: Element) -> str:
    if "bitpos" in constant.attrib:
        bit = int(constant.attrib["bitpos"])
        return f"{1 << bit:#x}" + ("ull" if bit >= 31 else "u")
    if "offset" in constant.attrib:
        block = VALUES_PER_EXTENSION * (int(constant.attrib["extnumber"]) - 1)
        return str(FIRST_EXTENSION_VALUE + block + int(constant.attrib["offset"]))
    return constant.attrib["value"]


class Writer:
    def __init__(self, registry: Registry, declared: set[str]) -> None:
        self.registry = registry
        self.declared = declared
        self.guard = ""

    def need(self, name: str, guard: str = "") -> None:
        """Prints a name's declaration, after those that it needs, unless there is one."""
        if name in self.declared or name not in self.registry.definitions:
            return
        self.declared.add(name)
        guard = self.registry.providers.get(name, guard)
        text = self.declaration(name, self.registry.resolve(name))
        for other in NAME.findall(text):
            self.need(other, guard)
        if name.startswith("VK_"):
            guard = ""
        elif not guard:
            sys.exit(f"no extension brings {name}: spell it as its extension does")
        self.switch_guard(guard)
        print(text)

    def switch_guard(self, guard: str) -> None:
        if guard != self.guard:
            print("#endif\n" if self.guard else "", f"#ifndef {guard}" if guard else "", sep="\n")
        self.guard = guard

    def members(self, element: Element, tag: str) -> list[str]:
        texts = [c_text(member) for member in element.findall(tag) if is_vulkan(member)]
        return [NAME.sub(lambda name: self.spelling(name[0]), text) for text in texts]

    def spelling(self, name: str) -> str:
        return name if name in self.declared else self.registry.extension_spelling(name)

    def declaration(self, name: str, element: Element) -> str:
        category = element.get("category")
        if element.tag == "enum":
            return f"#define {name} {value_of(element)}"
        if element.tag == "command":
            parameters = ", ".join(self.members(element, "param"))
            return f"typedef {element.findtext('proto/type')} (VKAPI_PTR *{name})({parameters});"
        if category == "handle":
            return f"VK_DEFINE_NON_DISPATCHABLE_HANDLE({name})"
        if category == "bitmask":
            return f"typedef {element.findtext('type')} {name};"
        if category == "enum":
            return f"typedef uint32_t {name};"
        body = "".join(f"{member}; " for member in self.members(element, "member"))
        return f"typedef {category} {name} {{ {body}}} {name};"


def names_used(paths: list[str]) -> set[str]:
    code = "".join(Path(path).read_text() for path in paths if not path.endswith("newer_vulkan.h"))
    code = COMMENT.sub("", code)
    commands = {"PFN_vk" + name for name in SHORT_COMMAND.findall(code)}
    types = {"VK_STRUCTURE_TYPE_" + name for name in SHORT_TYPE.findall(code)}
    return set(NAME.findall(code)) | commands | types


def main(registry_path: str, old_header: str, *paths: str) -> None:
    registry = Registry(registry_path)
    used = names_used(list(paths))
    writer = Writer(registry, set(NAME.findall(Path(old_header).read_text())))
    print(
        "/* What this folder uses of Vulkan and old headers lack. scripts/vulkan_declarations.py writes it. */"
    )
    print("#pragma once\n\n#include <vulkan/vulkan.h>")
    for name in sorted(used, key=lambda name: (registry.providers.get(name, ""), name)):
        writer.need(name)
    writer.switch_guard("")


if __name__ == "__main__":
    main(*sys.argv[1:])
