#pragma once

#include "engine/neural/torch.h"

#include <optional>

// Copies from the host to a device that do not wait for it, as a plain `to` does. For the CPU, they
// return what they are given.
namespace headroom {

Tensor upload(const Tensor& onHost, torch::Device device);

/// In one copy, whatever their types and shapes.
std::vector<Tensor> uploadTogether(const std::vector<Tensor>& onHost, torch::Device device);

/// Uploads on a stream of its own, while the device computes what was queued before.
class UploadStream {
public:
    explicit UploadStream(torch::Device device);

    /// Memory to be filled on the host, which a card can read by itself.
    Tensor buffer(torch::IntArrayRef shape, torch::Dtype type) const;
    /// Work that is queued after this call waits for the copy.
    Tensor upload(const Tensor& buffer) const;

private:
    std::optional<c10::Stream> m_stream;
};

} // namespace headroom
