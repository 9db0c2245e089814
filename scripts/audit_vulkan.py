"""Checks the layer against a Vulkan registry, for every way to bind, push, dispatch or make a compute kernel.

    audit_vulkan.py VK_XML            lists what the layer has not accounted for, and fails if there is any
    audit_vulkan.py VK_XML --accept   takes all of the registry's extensions, and rewrites audited.inc

A command is accounted for if the layer hooks it, and a structure or a flag if the layer's source names it.
Any other must be in a table here, with the reason. Extensions that are not in audited.inc need no account,
since the layer leaves alone a device that has one.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

LAYER = Path(__file__).resolve().parent.parent / "gpu/capture/layer"
AUDITED = LAYER / "base/audited.inc"

# These never join audited.inc.
LEFT_ALONE = {
    "VK_NV_per_stage_descriptor_set": "a binding is another for each stage, and sets are bound with no layout",
    "VK_NV_push_constant_bank": "there is more than one block of push constants",
    "VK_QCOM_tile_shading": "kernels run inside a render pass, where nothing can be copied",
    "VK_QCOM_tile_memory_heap": "buffers in tile memory may not be given more usage",
}

# These are newer than the registry that was last accepted. They add no command for compute.
NEWER = ["VK_EXT_multisampled_render_to_swapchain", "VK_EXT_primitive_restart_index", "VK_KHR_maintenance11"]

# Patterns for what needs nothing of the layer.
HARMLESS = {
    "it concerns only graphics or ray tracing, which have bind points of their own": r"""
        vkCmdBindPipelineShaderGroupNV vkCmdBindInvocationMaskHUAWEI vkCmdTraceRays.*
        vkCmdSetRayTracingPipelineStackSizeKHR vkCreateRayTracingPipelinesNV""",
    "it makes a pipeline for another bind point, whose launches are hooked": """
        vkCreateExecutionGraphPipelinesAMDX vkCreateDataGraphPipeline.*""",
    "it is given the program's own pipeline, which the layer does not change": """
        vkCreatePipelineCache vkCreatePipelineBinariesKHR vkCmdUpdatePipelineIndirectBufferNV""",
    "a descriptor buffer must be bound first, and that is hooked": "vkCmdSetDescriptorBufferOffsets2?EXT",
    "a group of devices is left alone": """
        vkCmdSetDeviceMask .*DEVICE_GROUP_COMMAND_BUFFER_BEGIN_INFO""",
    "no command of the layer's depends on that state or changes it": """
        vkCmd(Begin|End)Query.* vkCmdDebugMarker.* vkCmdSetPerformance.*INTEL
        vkCmdSetComputeOccupancyPriorityNV""",
    "the layer takes any flag or structure that it does not name for an obstacle": """
        VK_PIPELINE_CREATE_.*(RAY_TRACING|RENDERING|FEEDBACK_LOOP|LINK_TIME|LIBRARY|DEFER_COMPILE).*
        VK_PIPELINE_CREATE_2_(EXECUTION_GRAPH|ENABLE_LEGACY_DITHERING|PER_LAYER_FRAGMENT).*
        VK_SHADER_CREATE_(NO_TASK_SHADER|FRAGMENT).*
        .*(SUBPASS_SHADING_PIPELINE|PIPELINE_OFFLINE|SHADER_STAGE_NODE|CUSTOM_RESOLVE)_CREATE_INFO.*""",
    "the twin is given the stage's flags as they are": "VK_PIPELINE_SHADER_STAGE_CREATE_.*",
    "the binding is not shadowed, so it is never pushed again or recorded": """
        .*_WRITE_DESCRIPTOR_SET_.* .*MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT""",
    "what matters of it shows in the flags of the layout": ".*DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO",
    "the layout may be left out only with an extension that is left alone": ".*PIPELINE_LAYOUT_CREATE_INFO",
    "usage is not added past it, so at worst the buffer is not recorded": """
        .*(VIDEO_PROFILE_LIST_INFO|OPAQUE_CAPTURE_DESCRIPTOR_DATA|BUFFER_COLLECTION_BUFFER).*""",
}

# What is chained to these can change what a kernel is, or what it sees.
EXTENDED = """
    VkComputePipelineCreateInfo VkPipelineShaderStageCreateInfo VkShaderCreateInfoEXT VkShaderModuleCreateInfo
    VkPipelineLayoutCreateInfo VkDescriptorSetLayoutCreateInfo VkWriteDescriptorSet VkBindDescriptorSetsInfo
    VkPushConstantsInfo VkPushDescriptorSetInfo VkPushDescriptorSetWithTemplateInfo VkBufferCreateInfo
    VkCommandBufferBeginInfo"""
FLAGS = re.compile(r"VK_(PIPELINE|SHADER|PIPELINE_SHADER_STAGE)_CREATE_\w+_BIT(_[A-Z]+)?")
LAUNCHES = re.compile("Dispatch|Launch|Execute|Generated|TraceRays|Pipeline(?!Barrier)")
MAKERS = re.compile(r"vkCreate\w*(Pipeline|Shader)")


def is_vulkan(element: Element) -> bool:
    return "vulkan" in (element.get("api") or element.get("supported") or "vulkan").split(",")


def plain(name: str) -> str:
    """Returns one spelling for a name, whether it is of the core or an extension, of flags or of flags 2."""
    return re.sub(r"_?(KHR|EXT)$", "", name).replace("PIPELINE_CREATE_2_", "PIPELINE_CREATE_")


def concerns_compute(command: Element) -> bool:
    name = command.findtext("proto/name", "")
    if "compute" not in command.get("queues", "").lower() or not name.startswith("vkCmd"):
        return bool(MAKERS.match(name))
    return "state" in command.get("tasks", "") or bool(LAUNCHES.search(name))


def names_to_audit(root: Element, sources: list[Element]) -> Iterator[str]:
    """Yields what matters among the things that some versions and extensions bring."""
    brought = {element.get("name", "") for source in sources for element in source.findall("require/*")}
    for command in root.findall("commands/command[proto]"):
        if command.findtext("proto/name") in brought and concerns_compute(command):
            yield command.findtext("proto/name", "")
    for structure in root.findall("types/type[@structextends]"):
        if structure.get("name") in brought and set(EXTENDED.split()) & set(
            structure.attrib["structextends"].split(",")
        ):
            yield structure.findall("member")[0].attrib["values"]
    listed = {flag.attrib["name"] for flag in root.findall("enums/enum") if "alias" not in flag.attrib}
    yield from filter(FLAGS.fullmatch, brought | listed)


def unaccounted(root: Element, sources: list[Element]) -> list[str]:
    code = "".join(path.read_text() for path in LAYER.rglob("*.c"))
    named = {"vk" + name for name in re.findall(r"\bHOOK\((\w+)\)", code)} | set(
        re.findall(r"\bVK_\w+", code)
    )
    handled = {plain(name) for name in named}
    harmless = re.compile("|".join(pattern for text in HARMLESS.values() for pattern in text.split()))
    names = set(names_to_audit(root, sources))
    return sorted(name for name in names if plain(name) not in handled and not harmless.fullmatch(name))


def write_audited(extensions: set[str], minor_version: int) -> None:
    AUDITED.write_text(
        "/* What the layer has been checked against. scripts/audit_vulkan.py writes it. */\n"
        f"enum {{ NEWEST_MINOR_VERSION = {minor_version} }};\n\n"
        "static const char *const audited_extensions[] = {\n"
        + "".join(f'    "{name}",\n' for name in sorted(extensions))
        + "};\n"
    )


def main(registry: str, accept: bool) -> str | None:
    root = ElementTree.parse(registry).getroot()
    versions = list(filter(is_vulkan, root.findall("feature")))
    extensions = {
        each.attrib["name"]: each for each in filter(is_vulkan, root.findall("extensions/extension"))
    }
    newest = max(int(version.attrib["number"].split(".")[1]) for version in versions)
    if accept:
        names = [name for name in extensions if name not in LEFT_ALONE]
    else:
        audited = AUDITED.read_text()
        names = [name for name in extensions if f'"{name}"' in audited]
        newest = int(re.findall(r"NEWEST_MINOR_VERSION = (\d+)", audited)[0])
        versions = [version for version in versions if int(version.attrib["number"].split(".")[1]) <= newest]

    missing = unaccounted(root, versions + [extensions[name] for name in names])
    if missing:
        return "\n".join(
            f"{name}: handle it in the layer, or say in {Path(__file__).name} why not" for name in missing
        )
    if accept:
        write_audited({*names, *NEWER}, newest)
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], "--accept" in sys.argv[2:]))
