#include "engine/core/video_memory.h"

#include <windows.h>

#include <dxgi1_4.h>
#include <wrl/client.h>

#include <cstring>

namespace headroom {

std::optional<Bytes> videoMemoryHeadroom(std::span<const char, 8> luid)
{
    LUID identity{};
    std::memcpy(&identity, luid.data(), luid.size());
    Microsoft::WRL::ComPtr<IDXGIFactory4> factory;
    Microsoft::WRL::ComPtr<IDXGIAdapter3> adapter;
    DXGI_QUERY_VIDEO_MEMORY_INFO memory{};
    if (FAILED(CreateDXGIFactory1(IID_PPV_ARGS(&factory))) ||
        FAILED(factory->EnumAdapterByLuid(identity, IID_PPV_ARGS(&adapter))) ||
        FAILED(adapter->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &memory)))
        return std::nullopt;
    return static_cast<Bytes>(memory.Budget) - static_cast<Bytes>(memory.CurrentUsage);
}

} // namespace headroom
