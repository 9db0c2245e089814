"""wgpu: fills a depth texture, and runs two entry points of one WGSL module. The second takes the root of -1."""

import numpy as np
import wgpu
from wgpu.backends.wgpu_native.extras import set_instance_extras

SOURCE = """
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@group(0) @binding(1) var depths: texture_depth_2d;

@compute @workgroup_size(64)
fn read_depth(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] = data[id.x] + textureLoad(depths, vec2u(id.x % 8, 0), 0);
}

@compute @workgroup_size(64)
fn take_root(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] = sqrt(data[id.x]);
}
"""


def clear_depth(device, encoder):
    usage = wgpu.TextureUsage.RENDER_ATTACHMENT | wgpu.TextureUsage.TEXTURE_BINDING
    view = device.create_texture(size=(8, 8, 1), format="depth32float", usage=usage).create_view()
    attachment = {
        "view": view,
        "depth_clear_value": 0.25,
        "depth_load_op": "clear",
        "depth_store_op": "store",
    }
    encoder.begin_render_pass(color_attachments=[], depth_stencil_attachment=attachment).end()
    return view


def dispatch(device, encoder, module, entry_point, resources):
    pipeline = device.create_compute_pipeline(
        layout="auto", compute={"module": module, "entry_point": entry_point}
    )
    entries = [{"binding": number, "resource": resource} for number, resource in enumerate(resources)]
    compute = encoder.begin_compute_pass()
    compute.set_pipeline(pipeline)
    compute.set_bind_group(
        0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    )
    compute.dispatch_workgroups(2)
    compute.end()


def main():
    set_instance_extras(backends=["Vulkan"], flags=["Debug"])
    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    values = np.arange(128, dtype=np.float32) ** 2 - 0.25
    values[37] = -1.25
    buffer = device.create_buffer_with_data(
        data=values, usage=wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC
    )
    module = device.create_shader_module(code=SOURCE, label="roots.wgsl")

    encoder = device.create_command_encoder()
    depths = clear_depth(device, encoder)
    dispatch(device, encoder, module, "read_depth", [{"buffer": buffer}, depths])
    dispatch(device, encoder, module, "take_root", [{"buffer": buffer}])
    device.queue.submit([encoder.finish()])
    print(*np.frombuffer(device.queue.read_buffer(buffer), np.float32))


main()
