#pragma once

#include "engine/neural/torch.h"
#include "engine/weights/safetensors.h"

namespace headroom {

/// Copies a stored tensor into `destination`, converting from half or double precision. Throws,
/// naming file and tensor, if it is missing, has another shape or is not finite.
void readTensor(SafetensorsReader& file, const std::string& name, const Tensor& destination);

/// Writes atomically, in single precision. Parameters of two or more dimensions may be halved.
void writeTensors(const Path& file, const NamedTensors& tensors, const Metadata& metadata,
                  torch::Dtype kernelType = torch::kFloat);

/// Likewise, with each in its own precision, which is single or half.
void writeTensorsAsTheyAre(const Path& file, const NamedTensors& tensors);

/// A copy of tensors in the host's memory, which any thread may write while the originals change.
class TensorSnapshot {
public:
    /// Takes a few large copies from a card, and there holds twice `snapshotPiece` or the largest
    /// tensor meanwhile.
    explicit TensorSnapshot(const NamedTensors& tensors);

    /// The same file as `writeTensors` gives. It calls nothing of LibTorch's.
    void write(const Path& file, const Metadata& metadata) const;

private:
    Tensor m_values; ///< All of them in a row, each in row-major order.
    std::map<std::string, TensorLayout> m_layouts;
    std::map<std::string, std::span<const char>> m_bytes;
};

} // namespace headroom
