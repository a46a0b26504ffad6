#pragma once

// The device linker wants a definition of each function that a kernel calls. The simulator runs the
// device runtime's functions itself, so this PTX gives the linker empty ones. A function that is
// not here is refused by name when the program is linked.

namespace course::sim {

constexpr const char* kDeviceRuntimeStubs = R"(.version 7.0
.target sm_75
.address_size 64
.visible .func (.param .b64 buffer) __cudaCDP2GetParameterBufferV2(
    .param .b64 kernel, .param .align 4 .b8 grid[12], .param .align 4 .b8 block[12],
    .param .b32 shared_bytes) {}
.visible .func (.param .b32 error) __cudaCDP2LaunchDeviceV2(
    .param .b64 buffer, .param .b64 stream) {}
.visible .func (.param .b32 error) __cudaCDP2LaunchDeviceV2_ptsz(
    .param .b64 buffer, .param .b64 stream) {}
.visible .func (.param .b32 error) __cudaCDP2MemcpyAsync(
    .param .b64 to, .param .b64 from, .param .b64 bytes, .param .b32 kind, .param .b64 stream) {}
.visible .func (.param .b32 error) __cudaCDP2MemcpyAsync_ptsz(
    .param .b64 to, .param .b64 from, .param .b64 bytes, .param .b32 kind, .param .b64 stream) {}
.visible .func (.param .b32 error) __cudaCDP2MemsetAsync(
    .param .b64 to, .param .b32 byte, .param .b64 bytes, .param .b64 stream) {}
.visible .func (.param .b32 error) __cudaCDP2MemsetAsync_ptsz(
    .param .b64 to, .param .b32 byte, .param .b64 bytes, .param .b64 stream) {}
.visible .func (.param .b32 error) __cudaCDP2Malloc(.param .b64 pointer, .param .b64 bytes) {}
.visible .func (.param .b32 error) __cudaCDP2Free(.param .b64 pointer) {}
.visible .func (.param .b32 error) __cudaCDP2StreamCreateWithFlags(
    .param .b64 stream, .param .b32 flags) {}
.visible .func (.param .b32 error) __cudaCDP2StreamWaitEvent(
    .param .b64 stream, .param .b64 event, .param .b32 flags) {}
.visible .func (.param .b32 error) __cudaCDP2StreamWaitEvent_ptsz(
    .param .b64 stream, .param .b64 event, .param .b32 flags) {}
.visible .func (.param .b32 error) __cudaCDP2StreamDestroy(.param .b64 stream) {}
.visible .func (.param .b32 error) __cudaCDP2EventCreateWithFlags(
    .param .b64 event, .param .b32 flags) {}
.visible .func (.param .b32 error) __cudaCDP2EventRecord(.param .b64 event, .param .b64 stream) {}
.visible .func (.param .b32 error) __cudaCDP2EventRecord_ptsz(
    .param .b64 event, .param .b64 stream) {}
.visible .func (.param .b32 error) __cudaCDP2EventDestroy(.param .b64 event) {}
.visible .func (.param .b32 error) __cudaCDP2GetLastError() {}
.visible .func (.param .b32 error) __cudaCDP2PeekAtLastError() {}
.visible .func (.param .b64 text) __cudaCDP2GetErrorName(.param .b32 error) {}
.visible .func (.param .b64 text) __cudaCDP2GetErrorString(.param .b32 error) {}
.visible .func (.param .b32 error) __cudaCDP2GetDevice(.param .b64 device) {}
.visible .func (.param .b32 error) __cudaCDP2GetDeviceCount(.param .b64 count) {}
)";

}  // namespace course::sim
