#include "engine/neural/layers/transfer.h"

#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

namespace headroom {

Tensor upload(const Tensor& onHost, torch::Device device)
{
    return uploadTogether({onHost}, device).front();
}

std::vector<Tensor> uploadTogether(const std::vector<Tensor>& onHost, torch::Device device)
{
    if (device.is_cpu())
        return onHost;

    constexpr std::int64_t alignment = 16;
    std::vector<std::int64_t> starts{0};
    for (const Tensor& tensor : onHost)
        starts.push_back(starts.back() +
                         (tensor.numel() * tensor.element_size() / alignment + 1) * alignment);
    const auto partOf = [&](const Tensor& bytes, std::size_t index) {
        const Tensor& like = onHost[index];
        return bytes.narrow(0, starts[index], like.numel() * like.element_size())
            .view(like.scalar_type())
            .view(like.sizes());
    };

    const Tensor pinned =
        torch::empty({starts.back()}, torch::dtype(torch::kByte).pinned_memory(true));
    for (std::size_t index = 0; index < onHost.size(); ++index)
        partOf(pinned, index).copy_(onHost[index]);
    const Tensor packed = pinned.to(device, /*non_blocking=*/true);
    std::vector<Tensor> parts(onHost.size());
    for (std::size_t index = 0; index < parts.size(); ++index)
        parts[index] = partOf(packed, index);
    return parts;
}

UploadStream::UploadStream(torch::Device device)
{
    if (!device.is_cpu())
        m_stream = c10::impl::VirtualGuardImpl(device.type()).getStreamFromGlobalPool(device);
}

Tensor UploadStream::buffer(torch::IntArrayRef shape, torch::Dtype type) const
{
    return torch::empty(shape, torch::dtype(type).pinned_memory(m_stream.has_value()));
}

Tensor UploadStream::upload(const Tensor& buffer) const
{
    if (!m_stream)
        return buffer;

    const c10::impl::VirtualGuardImpl backend(m_stream->device_type());
    const c10::Stream computing = backend.getStream(m_stream->device());
    const c10::StreamGuard aside(*m_stream);
    Tensor copy = buffer.to(m_stream->device(), /*non_blocking=*/true);
    c10::Event arrived(m_stream->device_type());
    arrived.record(*m_stream);
    arrived.block(computing);
    // Or the allocator would hand this memory to the next upload while a pass still reads it.
    backend.recordDataPtrOnStream(copy.storage().data_ptr(), computing);
    return copy;
}

} // namespace headroom
